#include <filesystem>
#include <set>

#include "builders/scan/scanners.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::builders {
namespace {

using namespace std::string_literals;

// Each first choice as "SCOPE=NAME" or "FILE", with a ? if it may be absent, in the order found.
std::string Targets(const Scan& scan) {
  std::string text;
  for (const sdk::Reference& reference : scan.references) {
    if (reference.fallback) continue;
    text += (text.empty() ? "" : ", ") + (reference.scope.empty() ? "" : reference.scope + "=") +
            reference.target;
    if (reference.need == sdk::Reference::Need::kOptional) text += '?';
  }
  return text;
}

std::string Declared(const Scan& scan) {
  std::string text;
  for (const sdk::Symbol& symbol : scan.symbols)
    text += (text.empty() ? "" : ", ") + symbol.scope + "=" + symbol.name;
  return text;
}

std::string TexturesOf(const std::string& lines) {
  return Targets(ScanOgreScript("material M\n{\ntechnique { pass {\ntexture_unit\n{\n" + lines + "\n}}}}"));
}

TEST_CASE("each way to name a texture gives its files") {
  CHECK(TexturesOf("texture a.png 2d // b.png\n/* texture c.png\n*/ texture \"d e.png\"\nTexture a.png") ==
        "a.png, d e.png");
  CHECK(TexturesOf("texture a.png//why") == "a.png");
  CHECK(TexturesOf("texture Reflection") == "Reflection?");
  CHECK(TexturesOf("anim_texture f.png 3 1.5") == "f_0.png, f_1.png, f_2.png");
  CHECK(TexturesOf("anim_texture f.png g.png 1.5") == "f.png, g.png");
  const std::string faces = "s_fr.jpg, s_bk.jpg, s_lf.jpg, s_rt.jpg, s_up.jpg, s_dn.jpg";
  CHECK(TexturesOf("cubic_texture s.jpg separateUV") == faces);
  CHECK(TexturesOf("texture s.jpg cubic") == faces);
  CHECK(TexturesOf("cubic_texture s.dds combinedUVW").starts_with("s.dds, s_fr.dds?"));
  CHECK(TexturesOf("cubic_texture 1.a 2.a 3.a 4.a 5.a 6.a separateUV") == "1.a, 2.a, 3.a, 4.a, 5.a, 6.a");
  CHECK(TexturesOf(
            "texture_source video { filename clip.ogv }\ntexture_source v { filename http://a/b.ogv }") ==
        "clip.ogv");
  CHECK(TexturesOf("} rtshader_system { lighting_stage normal_map n.png tangent_space") == "n.png");
}

TEST_CASE("a script gives its imports, parents, programs, aliases and variables") {
  const Scan scan = ScanOgreScript(R"(import * from "base.material"
vertex_program Lit/VP glsl { source lit.vert
  attach Lib/Noise }
fragment_program Lit/FP unified { delegate Lit/FP/GL }
abstract pass Plain { texture_unit { texture $diffuse } fragment_program_ref $shader {} }
material Rock #1 : Base
{
  set_texture_alias Diffuse rock.png
  set $diffuse "stone.png"
  set $shader Other/FP
  set $elsewhere "moss.png"
  set $scale "2.5"
  technique { shadow_caster_material BaseWhite
    pass { vertex_program_ref Lit/VP {} } }
}
material "Wet: Rock":"Rock #1" {})");
  CHECK(Declared(scan) == "GPU program=Lit/VP, GPU program=Lit/FP, material=Rock #1, material=Wet: Rock");
  CHECK(Targets(scan) ==
        "base.material, lit.vert, GPU program=Lib/Noise, GPU program=Lit/FP/GL, stone.png, GPU "
        "program=Other/FP, "
        "material=Base, rock.png, material=BaseWhite?, moss.png");
  CHECK(scan.references[1].position.line == 2);
  CHECK(scan.references[1].position.column == 37);
}

TEST_CASE("particle systems are read in both syntaxes") {
  const Scan scan = ScanOgreParticles(
      "Old/Smoke\r{\r material Puff\r}\rparticle_system Fire : Embers { affector ColourImage { image "
      "ramp.png } }");
  CHECK(Declared(scan) == "particle system=Old/Smoke, particle system=Fire");
  CHECK(Targets(scan) == "material=Puff, particle system=Embers, ramp.png");
}

TEST_CASE("another engine's file gives nothing") {
  const std::string bytes =
      GENERATE("RSRC\0\0\0\0"s, R"({"material": {"texture": "a.png"}})"s,
               "name: \"a\"\nvertex_program: \"/a.vp\"\nsamplers {\n name: \"b\"\n}"s,
               "material {\n name : Lit\n}"s, "<Material><Texture File=\"a.png\"/></Material>"s,
               R"(<Ui xmlns="http://example.com/ui/"><Script file="a.lua"/></Ui>)"s, ""s);
  for (const auto scanner : {ScanOgreScript, ScanOgreMesh, ScanInterfaceXml, ScanGltf, ScanObj, ScanMtl}) {
    const Scan scan = scanner(bytes);
    CHECK((Targets(scan) + Declared(scan)).empty());
    CHECK(scan.faults.empty());
  }
}

TEST_CASE("FrameXML gives its scripts, includes and imagesets, and an imageset its image") {
  const Scan frame = ScanInterfaceXml(R"(<Ui xmlns="http://www.multiverse.net/ui">
    <Script file="Chat.py"/><Include file="Common.xml"/><!-- <Script file="Old.py"/> -->
    <Frame name="Base" virtual="true"><Backdrop bgFile="Interface\Tooltips\Back" edgeFile="Interface\Tooltips\Edge"/>
    <Layers><Texture file="Interface/Icons/Sword"/><FontString font="Fonts\a.ttf" inherits="Big"/></Layers></Frame>
    <Frame inherits="Base"/></Ui>)");
  CHECK(Targets(frame) ==
        "Chat.py, Common.xml, Interface/Imagesets/Tooltips.xml, Interface/Imagesets/Icons.xml, Fonts\\a.ttf, "
        "frame template=Big?");
  CHECK(frame.references[0].position.line == 2);
  const Scan set =
      ScanInterfaceXml(R"(<Imageset Name="Icons" Imagefile="icons.tga"><Image Name="Sword"/></Imageset>)");
  CHECK(Targets(set) == "icons.tga");
  CHECK(Declared(set) == "imageset=Icons");
  CHECK(ScanInterfaceXml("<Ui><Frame></Ui>").faults.size() == 1);
}

TEST_CASE("glTF and GLB give their outside buffers and images") {
  const std::string json = R"({"extras": {"uri": "no"}, "buffers": [{"uri": "a%20b.bin"}, {"byteLength": 1}],
    "images": [{"uri": "data:image/png;base64,AA"}, {"uri": "..\/t.png"}, {"uri": "https://example.com/u.png"}]})";
  const Scan scan = ScanGltf(json);
  CHECK(Targets(scan) == "./a b.bin, ./../t.png");
  CHECK(scan.references.back().position.line == 2);
  REQUIRE(json.size() < 256);
  const std::string glb =
      "glTF\2\0\0\0\0\0\0\0"s + static_cast<char>(json.size()) + "\0\0\0JSON"s + json + "BIN";
  CHECK(Targets(ScanGltf(glb)) == Targets(scan));
  CHECK(Targets(ScanGltf(R"({"shaders": {"v": {"uri": "v.glsl"}}})")) == "./v.glsl");
  CHECK(ScanGltf(json.substr(0, 60)).faults.size() == 1);
}

TEST_CASE("OBJ and MTL give their files, past options and with blanks in names") {
  CHECK(Targets(ScanObj("# mtllib no.mtl\r\n mtllib a.mtl my hut.mtl # why\r\no mtllib x\r\nmtllib b.mat")) ==
        "./a.mtl, ./my hut.mtl, ./b.mat");
  CHECK(Targets(ScanMtl(
            "newmtl a\nmap_Kd -s 1 1 -clamp on my wood.png\nbump -bm -0.5 2.png\nmap_aat on\nrefl 0.5\n"
            "map_Ks C:\\Art\\shine.png\n#map_d no.png")) == "./my wood.png, ./2.png, shine.png");
}

// A triangle with a skeleton, a hand-made level of detail and a texture alias, in the layout of version 1.20.
// Every length is wrong.
std::string OldOgreMesh() {
  const auto chunk = [](unsigned id, const std::string& fields) {
    return std::string{static_cast<char>(id & 0xff), static_cast<char>(id >> 8)} + "\7\0\0\0"s + fields;
  };
  const auto zeros = [](size_t count) { return std::string(count, '\0'); };
  return "\0\x10[MeshSerializer_v1.20]\n"s + chunk(0x3000, "\1") +
         chunk(0x4000, "Bark\n\0\3\0\0\0\0"s + zeros(6)) + chunk(0x5000, "\3\0\0\0"s + zeros(36)) +
         chunk(0x5100, zeros(36)) + chunk(0x5200, zeros(12)) + chunk(0x5300, "\2\0"s + zeros(24)) +
         chunk(0x4200, "Diffuse\nbark.png\n") + chunk(0x6000, "oak.skeleton\n") + chunk(0x8000, "\2\0\1"s) +
         chunk(0x8100, zeros(4)) + chunk(0x8110, "oak_far.mesh\n") + chunk(0x9000, zeros(28));
}

TEST_CASE("a mesh is read by its content, whatever its chunks' lengths say") {
  const std::string mesh = OldOgreMesh();
  const Scan scan = ScanOgreMesh(mesh);
  CHECK(Targets(scan) == "material=Bark, bark.png, oak.skeleton, oak_far.mesh");
  CHECK(scan.faults.empty());
  CHECK(ScanOgreMesh(mesh.substr(0, 90)).faults.size() == 1);
  for (size_t size = 0; size < mesh.size(); ++size) {
    CHECK(Targets(scan).starts_with(Targets(ScanOgreMesh(mesh.substr(0, size)))));
  }
}

// What OgreXMLConverter finds in a mesh, beside what the scanner finds.
void CheckAgainstOgre(const test::Sandbox& sandbox, const std::string& mesh) {
  CAPTURE(mesh);
  // This mesh ends in an attachment point, a chunk of Multiverse's own on which the converter crashes.
  const std::string bytes = sandbox.Read(mesh);
  sandbox.Write("plain.mesh", bytes.substr(0, bytes.size() - (mesh == "tutorial_shack.mesh" ? 42 : 0)));
  REQUIRE(sandbox.Run({"OgreXMLConverter", "-q", "plain.mesh", "out.xml"}).code == 0);
  const std::string xml = sandbox.Read("out.xml");
  std::set<std::string> expected;
  for (const std::string key : {" material=\"", "<skeletonlink name=\"", " meshname=\""}) {
    for (size_t at = 0; (at = xml.find(key, at)) != std::string::npos;) {
      at += key.size();
      expected.insert(xml.substr(at, xml.find('"', at) - at));
    }
  }
  const Scan scan = ScanOgreMesh(bytes);
  std::set<std::string> found;
  for (const sdk::Reference& reference : scan.references) found.insert(reference.target);
  CHECK(!found.empty());
  CHECK(found == expected);
  CHECK(scan.faults.empty());
}

TEST_CASE("meshes of each version and byte order give what OGRE's own converter reads") {
  const test::Sandbox sandbox;
  if (sandbox.Run({"sh", "-c", "command -v OgreXMLConverter"}).code != 0) {
    WARN("skipped: OgreXMLConverter is absent; ./dev ogre installs it");
    return;
  }
  std::string submeshes;
  for (const std::string material : {"Bark", "Leaves/Oak 2"}) {
    submeshes +=
        "<submesh material=\"" + material + R"(" usesharedvertices="false" operationtype="triangle_list">
      <faces count="1"><face v1="0" v2="1" v3="2"/></faces><geometry vertexcount="3"><vertexbuffer positions="true">
      <vertex><position x="0" y="0" z="0"/></vertex><vertex><position x="1" y="0" z="0"/></vertex>
      <vertex><position x="0" y="1" z="0"/></vertex></vertexbuffer></geometry></submesh>)";
  }
  const std::string faces = R"(" numfaces="1"><face v1="0" v2="1" v3="2"/></lodfacelist>)";
  const std::string generated = R"(<lodgenerated value="5"><lodfacelist submeshindex="0)" + faces +
                                R"(<lodfacelist submeshindex="1)" + faces + "</lodgenerated>";
  const std::string manual = R"(<lodmanual value="9" meshname="far.mesh"/>)";
  for (const std::string& level : {generated, manual}) {
    sandbox.Write("in.xml", "<mesh><submeshes>" + submeshes +
                                R"(</submeshes><skeletonlink name="oak.skeleton"/>)" +
                                R"(<levelofdetail strategy="distance_sphere" numlevels="2" manual="false">)" +
                                level + "</levelofdetail></mesh>");
    REQUIRE(sandbox.Run({"OgreXMLConverter", "-q", "in.xml", "made.mesh"}).code == 0);
    for (const std::string version : {"1.0", "1.4", "1.7", "1.8", "1.10"}) {
      const std::string name = "v" + version + ".mesh";
      const std::string order = level == manual ? "big" : "little";
      REQUIRE(sandbox.Run({"OgreMeshUpgrader", "-V", version, "-E", order, "made.mesh", name}).code == 0);
      CheckAgainstOgre(sandbox, name);
    }
  }
  for (const char* game : {"multiverse", "opendungeons"}) {
    const auto folder = test::SharedData(game);
    if (!folder) continue;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(*folder)) {
      if (entry.path().extension() != ".mesh") continue;
      std::filesystem::copy(entry.path(), sandbox.Path());
      CheckAgainstOgre(sandbox, entry.path().filename());
    }
  }
}

}  // namespace
}  // namespace assetc::builders
