// Definitions and lists, and the scanners as a build uses them.
#include "support/sources.h"

namespace assetc::test {
namespace {

using Paths = SourceTree::Lines;

// Each file is on a line of its own, from line 2 on.
std::string DefinitionXml(const std::string& name, const std::string& type,
                          const std::vector<std::pair<std::string, std::string>>& files) {
  std::string xml = "<AssetDefinition><Name>" + name + "</Name><Type>" + type + "</Type><Files>\n";
  for (const auto& [target, kind] : files) {
    xml +=
        "<AssetFile><TargetFile>" + target + "</TargetFile><FileType>" + kind + "</FileType></AssetFile>\n";
  }
  return xml + "</Files></AssetDefinition>\n";
}

std::string AsUtf16(std::string_view ascii) {
  std::string wide = "\xff\xfe";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

TEST_CASE("a definition as Multiverse's tools write it compiles to a record") {
  const std::string xml =
      "<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n<AssetDefinition>\r\n"
      "<Files><AssetFile><TargetFile>\tmeshes\\HUT.mesh </TargetFile><NewFileName /><FileType>Mesh</FileType>"
      "</AssetFile><AssetFile><FileType>Other</FileType><TargetFile>Misc\\a.txt</TargetFile>"
      "<NewFileName>Misc\\b.txt</NewFileName></AssetFile></Files>\r\n"
      "<Description>Salt & pepper &amp; <![CDATA[<more>]]></Description><Category/>\r\n"
      "<Properties><Property name=\"scale\" value=\"2\"/> free text </Properties>\r\n"
      "\t<Type>mesh</Type><Name>hut_Mesh</Name></AssetDefinition>\r\n";
  const SourceTree tree({{"Meshes/hut.mesh", "mesh"}, {"Misc/a.txt", "text"}});
  tree.Put("AssetDefinitions/file.asset", GENERATE_REF(values({xml, "\xef\xbb\xbf" + xml, AsUtf16(xml)})));
  CHECK(tree.Messages().empty());
  CHECK(
      tree.Data("hut_Mesh") ==
      R"({"name":"hut_Mesh","description":"Salt & pepper & <more>","type":"Mesh","properties_text":"free text",)"
      R"("files":[{"path":"meshes/HUT.mesh","type":"Mesh"},)"
      R"({"path":"Misc/a.txt","type":"Other","second_path":"Misc/b.txt"}],"properties":{"scale":"2"}})");
  CHECK(tree.Assets()["AssetDefinitions/file.asset"]["type"].Text() == "Definition");
  CHECK(tree.Needs("AssetDefinitions/file.asset") == Paths{"Meshes/hut.mesh", "Misc/a.txt"});
  CHECK(tree.Assetc({"cat", "build/generic", "Misc/b.txt"}).out == "text");
}

TEST_CASE("one run names each fault in definitions") {
  const SourceTree tree({
      {"hut.mesh", ""},
      {"hut.png", ""},
      {"gone.asset", DefinitionXml("a", "Mesh", {{"hutt.mesh", "Mesh"}, {"hut.physics", "Physics"}})},
      {"words.asset", DefinitionXml("b", "Mehs", {{"hut.mesh", "Model"}})},
      {"none.asset", DefinitionXml("c", "Sound", {})},
      {"order.asset", DefinitionXml("d", "Mesh", {{"hut.png", "Texture"}, {"hut.mesh", "Sound"}})},
      {"blank.asset", DefinitionXml("e", "Other", {{" ", "Other"}})},
      {"latin.asset", DefinitionXml("caf\xe9", "Other", {})},
      {"extra.asset", "<AssetDefinition>\n <Nmae>x</Nmae></AssetDefinition>"},
      {"cut.asset", "<AssetDefinition>\n<Name>x</Type>"},
      {"merge.asset", "<<<<<<< ours\n<AssetDefinition/>"},
      {"two.asset", "<AssetDefinition/>\n<AssetDefinition/>"},
      {"foreign.asset", "<Prefab/>"},
  });
  const std::string messages = tree.Messages();
  for (const char* expected : {
           "gone.asset:2:24: error: 'hutt.mesh' does not exist; did you mean 'hut.mesh'?",
           "gone.asset:3:24: warning: 'hut.physics' does not exist",
           "words.asset:1:32: warning: unknown Type 'Mehs'; did you mean 'Mesh'?",
           "words.asset:2:45: warning: unknown FileType 'Model'",
           "none.asset:0:0: warning: this Sound definition lacks its primary file",
           "order.asset:2:24: warning: the first file is the primary",
           "order.asset:3:24: warning: 'hut.mesh' is listed with the FileType Sound",
           "blank.asset:2:1: error: <AssetFile> has no <TargetFile>",
           "latin.asset:1:24: error: this text is not UTF-8",
           ("extra.asset:2:2: warning: unknown element <Nmae> in <AssetDefinition> is ignored; did you mean "
            "'Name'?"),
           "cut.asset:2:10: error: invalid XML: start-end tags mismatch",
           "merge.asset:1:1: error: merge marker",
           "two.asset:2:1: error: invalid XML: there is more after the root element",
           "foreign.asset:1:1: error: the root element is <Prefab>",
       }) {
    CHECK_CONTAINS(messages, expected);
  }
}

TEST_CASE("only a Multiverse repository is warned of files where that client will not look") {
  const std::string xml = DefinitionXml(
      "a", "Other",
      {{"Meshes\\Huts\\a.mesh", "Mesh"}, {"Misc\\a.py", "PythonScript"}, {"scripts\\b.py", "PythonScript"}});
  const SourceTree tree({{"Meshes/Huts/a.mesh", ""},
                         {"Misc/a.py", ""},
                         {"Scripts/b.py", ""},
                         {"Misc/unlisted.cg", ""},
                         {"Sounds/Town/unlisted.ogg", ""},
                         {"Misc/unlisted.xml", "<Ui/>"},
                         {"Sounds/bell.ogg", ""},
                         {"Items/a.json", "1"},
                         {"Items/a.xml", "<a/>"}});
  tree.Put("AssetDefinitions/Huts/a.asset", xml);
  CHECK(tree.Messages().empty());

  tree.Remove("assets/AssetDefinitions/Huts/a.asset");
  tree.Put("AssetDefinitions/a.asset", xml);
  const std::string messages = tree.Messages();
  CHECK_CONTAINS(messages,
                 "a.asset:2:24: warning: the Multiverse client will not look for 'Meshes/Huts/a.mesh'");
  CHECK_CONTAINS(messages, "'Misc/a.py': it loads PythonScript files from Scripts/");
  CHECK_CONTAINS(messages, "'Misc/unlisted.cg': it loads Shader files from GpuPrograms/");
  CHECK_CONTAINS(messages, "'Sounds/Town/unlisted.ogg': it reads only its standard folders");
  CHECK_CONTAINS(messages, "'Misc/unlisted.xml': it loads XML files from Interface/FrameXML/");
  CHECK(std::ranges::count(messages, '\n') == 5);

  tree.Write("assetc.toml", "[[rules]]\nmatch = \"**\"\nmultiverse = { check_locations = false }\n");
  CHECK(tree.Messages().empty());
}

TEST_CASE("an .assetlist ships definitions by name, paths, globs and other lists") {
  const SourceTree tree({{"Defs/1.asset", DefinitionXml("hut", "Other", {{"hut.bin", "Other"}})},
                         {"Defs/2.asset", DefinitionXml("well.v2", "Other", {})},
                         {"Defs/3.asset", DefinitionXml("unused", "Other", {})},
                         {"hut.bin", ""},
                         {"Misc/a b.txt", ""},
                         {"Maps/x.map", ""},
                         {"Maps/x.txt", ""},
                         {"more.assetlist", "Maps/*.map\n"}});
  const std::string list =
      "# town\r\n\r\n HUT.asset \r\nwell.v2\r\nMisc\\a b.txt # note\r\nmore.assetlist\r\nwell.v2";
  tree.Put("town.assetlist", GENERATE_REF(values({list, "\xef\xbb\xbf" + list, AsUtf16(list)})));
  CHECK(tree.Messages({"--root", "town.assetlist"}).empty());
  CHECK(tree.Shipped() == Paths{"Defs/1.asset", "Defs/2.asset", "Maps/x.map", "Misc/a b.txt", "hut.bin",
                                "more.assetlist", "town.assetlist"});
  CHECK(tree.Data("town.assetlist") == R"(["HUT.asset","well.v2","Misc\\a b.txt","more.assetlist"])");
}

TEST_CASE("each glob of a list finds its files among many") {
  const SourceTree tree;
  for (int i = 100; i < 300; ++i) tree.Put("in/n" + std::to_string(i) + ".txt", "");
  tree.Put("l.assetlist", "**/n101.*\n**/*102*\n*/N103.txt\n**/n20?.bin\nin/*104.txt\nin/n{105,106}.txt\n");
  CHECK(tree.Messages({"--root", "l.assetlist"}) ==
        "l.assetlist:4:1: error: no asset matches '**/n20?.bin'\n");
  tree.Put("n200.bin", "");
  tree.Build({"--root", "l.assetlist"});
  CHECK(tree.Shipped() == Paths{"in/n101.txt", "in/n102.txt", "in/n103.txt", "in/n104.txt", "in/n105.txt",
                                "in/n106.txt", "l.assetlist", "n200.bin"});
}

TEST_CASE("braces past the limit are an error at their line, beside the other errors") {
  std::string pattern = "*";
  for (int pair = 0; pair < 11; ++pair) pattern += "{a,b}";
  const std::string fault =
      ": error: the braces of '" + pattern + "' give more than the limit of 1,024 patterns\n";
  const SourceTree tree({{"l.assetlist", "bad.json\n " + pattern}, {"bad.json", "{"}});
  tree.Write("assetc.toml", "roots = ['l.assetlist', '" + pattern + "']");
  const std::string messages = tree.Messages();
  CHECK_CONTAINS(messages, "l.assetlist:2:2" + fault);
  CHECK_CONTAINS(messages, "assetc.toml:1:25" + fault);
  CHECK_CONTAINS(messages, "bad.json:1:2: error");
}

TEST_CASE("a name is found in either Unicode form, and one in another encoding is called that") {
  const SourceTree tree({{"d.asset", DefinitionXml("d", "Mesh", {{"cafe\u0301.mesh", "Mesh"}})},
                         {"caf\u00e9.mesh", ""},
                         {"w.worldassets", "Mesh:caf\u00e9.mesh"},
                         {"m.material", "import * from \"caf\xe9.material\""}});
  CHECK_CONTAINS(tree.Messages(), "; the name is not UTF-8, so save this file as UTF-8");
  CHECK(tree.Needs("w.worldassets") == Paths{"d.asset"});
  tree.Put("m.material", AsUtf16("import * from other.material").substr(2));
  CHECK_CONTAINS(tree.Messages(),
                 "m.material:0:0: warning: the file is UTF-32, or UTF-16 with no byte order mark");
}

TEST_CASE("a line that names nothing is an error only in a list that is a root") {
  const SourceTree tree({{"a.asset", DefinitionXml("barrel", "Other", {})}, {"l.assetlist", "\n  barel\n"}});
  const std::string message = "no Definition is named 'barel'; did you mean 'barrel'?\n";
  CHECK(tree.Messages() == "l.assetlist:2:3: warning: " + message);
  CHECK(tree.Messages({"--root", "l.assetlist"}) == "l.assetlist:2:3: error: " + message);
}

TEST_CASE("a .worldassets list ships what each kind of line names") {
  const SourceTree tree({
      {"D/hut.asset", DefinitionXml("hut", "Mesh", {{"Meshes\\hut.mesh", "Mesh"}})},
      {"D/oak.asset", DefinitionXml("oak", "SpeedTree", {{"SpeedTree\\oak.tre", "SpeedTree"}})},
      {"D/fern.asset", DefinitionXml("fern", "Plant Type", {{"Textures\\veg.imageset", "ImageSet"}})},
      {"D/sky.asset",
       DefinitionXml("sky", "Material", {{"M\\all.material", "Material"}, {"M\\lib.cg", "Shader"}})},
      {"D/unused.asset",
       DefinitionXml("unused", "Other", {{"unused.bin", "Other"}, {"Meshes\\hut.mesh", "Mesh"}})},
      {"M/all.material", "material World/Sky { technique { pass { texture_unit { texture sky.dds } } } }"},
      {"M/smoke.material", "material Smoke {}"},
      {"P/fx.particle", "chimney\n{\n material Smoke\n}"},
      {"Textures/veg.imageset", R"(<Imageset Name="Veg" Imagefile="veg.dds"/>)"},
  });
  for (const char* path : {"Meshes/hut.mesh", "SpeedTree/oak.tre", "M/lib.cg", "Sounds/bell.ogg",
                           "Textures/sand.dds", "Textures/sky.dds", "Textures/veg.dds", "unused.bin"}) {
    tree.Put(path, "");
  }
  tree.Put("w.worldassets",
           "Mesh:hut.mesh\nMesh:hut.mesh\nSpeedTree:oak\nSound:bell.ogg\nMaterial:World/Sky\n"
           "ParticleEffect:chimney\nTexture:sand.dds\nPlantType:anything\n");
  CHECK(tree.Messages({"--root", "w.worldassets"}).empty());
  CHECK(tree.Shipped() == Paths{"D/fern.asset", "D/hut.asset", "D/oak.asset", "D/sky.asset", "M/all.material",
                                "M/lib.cg", "M/smoke.material", "Meshes/hut.mesh", "P/fx.particle",
                                "Sounds/bell.ogg", "SpeedTree/oak.tre", "Textures/sand.dds",
                                "Textures/sky.dds", "Textures/veg.dds", "Textures/veg.imageset",
                                "w.worldassets"});

  tree.Put("w.worldassets", "Mseh:hut.mesh\nhut.mesh\n");
  CHECK(tree.Messages() ==
        "w.worldassets:1:1: error: unknown kind 'Mseh'; did you mean 'Mesh'?\n"
        "w.worldassets:2:1: error: expected Kind:value, such as Mesh:barrel.mesh\n");
}

TEST_CASE("a discovered name is found across source roots, and a missing one is a warning") {
  const std::string script =
      "material M { technique { pass { texture_unit {\n texture ROCK.dds\n texture waterfall.dds\n}}}}";
  const SourceTree tree({{"a.material", script},
                         {"Art/m.obj", "mtllib m.mtl\n"},
                         {"Art/m.mtl", "map_Kd ..\\t.dds"},
                         {"t.dds", ""}});
  tree.Write("common/Deep/rock.dds", "");
  tree.Write("assetc.toml", "sources = [\"assets\", \"common\"]\n");
  CHECK(tree.Messages() == "a.material:3:10: warning: no file is named 'waterfall.dds'\n");
  CHECK(tree.Needs("a.material") == Paths{"Deep/rock.dds"});
  CHECK(tree.Needs("Art/m.obj") == Paths{"Art/m.mtl"});
  CHECK(tree.Needs("Art/m.mtl") == Paths{"t.dds"});
  CHECK(tree.Assetc({"cat", "build/generic", "a.material"}).out == script);
}

TEST_CASE("real Multiverse and OpenDungeons files get their edges") {
  const auto multiverse = SharedData("multiverse");
  const auto dungeons = SharedData("opendungeons");
  if (!multiverse || !dungeons) return;
  const SourceTree tree;
  tree.Write("assetc.toml", "sources = [\"" + *multiverse + "\", \"" + *dungeons + "\"]\n");
  const std::string messages = tree.Messages();
  CHECK(messages.find(": error: ") == std::string::npos);
  CHECK(messages.find("damaged") == std::string::npos);
  CHECK_CONTAINS(messages, "Dirt.material:12:43: warning: no file is named 'DirtNormal.png'");
  CHECK(tree.Needs("media/chapel.mesh") == Paths{"media/chapel.material"});
  CHECK(tree.Needs("media/chapel.material") == Paths{"media/chapel01.tga"});
  CHECK(tree.Needs("materials/Dirt.material") == Paths{"materials/RTShaderSystem.material"});
}

}  // namespace
}  // namespace assetc::test
