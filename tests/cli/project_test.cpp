#include <sys/stat.h>
#include <unistd.h>

#include "support/sources.h"

namespace assetc::test {
namespace {

using Paths = SourceTree::Lines;

// One field of each asset, by path.
std::map<std::string, std::string> Listed(const SourceTree& tree, const char* field,
                                          const std::string& platform = "generic") {
  std::map<std::string, std::string> values;
  for (const auto& [path, row] : tree.Assets(platform)) values[path] = row[field].Text();
  return values;
}

void MakeLink(const Sandbox& box, const char* path, const char* target) {
  REQUIRE(symlink(target, box.Path(path).c_str()) == 0);
}

TEST_CASE("With no config the sources are assets/, else the project, and the summary says which") {
  const SourceTree box;
  box.Write("notes.txt", "n");
  CHECK_CONTAINS(box.Assetc({"build"}).out, "sources: .\n");
  box.Build({"-o", "elsewhere", "--cache", "store"});
  REQUIRE(box.Assetc({"report", "build/generic", "-o", "report.html"}).code == 0);
  box.Build();
  CHECK(box.Shipped() == Paths{"notes.txt"});
  box.Write("Assets/a.png", "p");
  CHECK_CONTAINS(box.Assetc({"build"}).out, "sources: Assets\n");
  CHECK(box.Shipped() == Paths{"a.png"});
}

TEST_CASE("A rule that names a folder covers what is in it, with or without the slash") {
  const SourceTree tree(
      {{"a/raw/1.txt", "1"}, {"ui/old/2.txt", "2"}, {"a/ui/old/3.txt", "3"}, {"rawer/4.txt", "4"}});
  tree.Write("assetc.toml", "[[rules]]\nmatch = ['raw', 'UI/old']\nship = false");
  tree.Build();
  CHECK(tree.Shipped() == Paths{"a/ui/old/3.txt", "rawer/4.txt"});
}

TEST_CASE("A pattern negated as in a .gitignore is refused") {
  const SourceTree tree({{"!old/a.txt", "a"}, {"b.txt", "b"}});
  tree.Write("assetc.toml", "ignore = ['*.txt', '!b.txt']");
  CHECK_CONTAINS(tree.Messages(), "assetc.toml:1:20: error: a pattern cannot be negated");
  tree.Write("assetc.toml", "ignore = ['**/!old']");
  tree.Build();
  CHECK(tree.Shipped() == Paths{"b.txt"});
}

TEST_CASE("A project's source folder is not built as a project of its own") {
  const SourceTree tree({{"ui/a.txt", "a"}, {"ui/secret.psd", "s"}});
  tree.Write("assetc.toml", "ignore = ['*.psd']");
  for (const Args& call : {Args{"build", "assets"}, Args{"deps", "--project", "assets/ui"}}) {
    const Outcome outcome = tree.Assetc(call);
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.err, "is among the sources of the project '.'");
  }
  CHECK(tree.Tree("assets").size() == 2);
  tree.Write("demo/b.txt", "b");
  CHECK(tree.Assetc({"build", "demo"}).code == 0);
}

TEST_CASE("A code checkout is not packed whole") {
  const SourceTree box;
  box.Write("CMakeLists.txt", "");
  const Outcome outcome = box.Assetc({"build"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.err, "sources = ");
  CHECK(box.Tree("").size() == 1);
  CHECK(box.Assetc({"init"}).code == 0);
  box.Write("assets/a.txt", "a");
  box.Build({"--strict"});
  CHECK(box.Shipped() == Paths{"a.txt"});
  CHECK(box.Assetc({"init"}).code == 1);
}

TEST_CASE("A folder of assets that is called build is not dropped in silence") {
  const SourceTree tree;
  tree.Write("build/icons/wall.png", "w");
  tree.Write("build/door.png", "d");
  tree.Write("build/log.txt", "l");
  tree.Write("mobile/hud.json", "1");
  tree.Build({"--trace", "build/trace.json"});
  const std::string messages = tree.Messages();
  CHECK_CONTAINS(messages, "build/icons:0:0: warning: left out");
  CHECK_CONTAINS(messages, "build/door.png:0:0: warning: left out");
  CHECK(std::ranges::count(messages, '\n') == 2);
  CHECK_CONTAINS(tree.Messages({"-o", "."}), "mobile/hud.json:0:0: warning: left out");
}

TEST_CASE("Litter, build folders and ignored files are no sources") {
  const SourceTree tree({{"a.txt", "a"},
                         {".git/config", ""},
                         {"a.txt~", ""},
                         {"sub/#b#", ""},
                         {"sub/Thumbs.db", ""},
                         {"out/CMakeCache.txt", ""},
                         {"out/game.o", ""},
                         {"art/x.PSD", ""},
                         {"art/x.PSD.assetinfo", "{}"},
                         {"raw/deep/y.wav", ""},
                         {"art/z.kra", ""}});
  tree.Write("assetc.toml", "\xef\xbb\xbfignore = ['**/*.{psd,kra}', ' raw\\ ']\r\n");
  CHECK(tree.Messages().empty());
  CHECK(tree.Shipped() == Paths{"a.txt"});
}

TEST_CASE("Secrets, stray links and special files are left out with a warning") {
  const std::string body = std::string(64, 'Q') + "\n";
  const std::string begin = "-----BEGIN ";
  const SourceTree tree(
      {{"release.keystore", "k"},
       {"server.pem", begin + "RSA PRIVATE KEY-----\n" + body},
       {"account.json", R"({"key": ")" + begin + "PRIVATE KEY-----\\n" + std::string(64, 'Q') + "\"}"},
       {"ca.pem", begin + "CERTIFICATE-----\n" + body},
       {"sub/real.txt", "r"}});
  std::string wide = "\xff\xfe";
  for (const char c : tree.Read("assets/server.pem")) wide += {c, '\0'};
  tree.Put("wide.pem", wide);
  tree.Put("upload-key", std::string("\xfe\xed\xfe\xed\0\0\0\2\0\0\0\1", 12));
  tree.Put("ber.pfx", "\x30\x80\x02\x01\x03\x30\x80");
  tree.Write("secret.txt", "s");
  MakeLink(tree, "assets/out.txt", "../secret.txt");
  MakeLink(tree, "assets/dangling.txt", "nothing");
  MakeLink(tree, "assets/sub/loop", "..");
  MakeLink(tree, "assets/alias", "sub/real.txt");
  REQUIRE(mkfifo(tree.Path("assets/pipe").c_str(), 0600) == 0);
  const std::string messages = tree.Messages();
  for (const std::string name : {"release.keystore", "server.pem", "account.json", "wide.pem", "upload-key",
                                 "ber.pfx", "out.txt", "dangling.txt", "sub/loop", "pipe"}) {
    CHECK_CONTAINS(messages, name + ":0:0: warning: left out");
  }
  CHECK(tree.Shipped() == Paths{"alias", "ca.pem", "sub/real.txt"});
}

TEST_CASE("A secret does not reach a product through a file that reads it") {
  const std::string key = std::string("-----BEGIN ") + "PRIVATE KEY-----\\n" + std::string(64, 'Q');
  const SourceTree tree({{"a.json", R"({"$extends": "account.json"})"},
                         {"b.json", R"({"$extends": "../outer.json"})"},
                         {"c.json", R"({"$extends": "release.jks"})"},
                         {"account.json", R"({"key": ")" + key + "\"}"},
                         {"release.jks", "{}"}});
  tree.Write("outer.json", R"({"key": ")" + key + R"(", "more": ")" + std::string(100'000, '.') + "\"}");
  const std::string messages = tree.Messages();
  CHECK_CONTAINS(messages, "a.json:0:0: error: it reads 'account.json', which holds a private key");
  CHECK_CONTAINS(messages, "b.json:0:0: error: it reads '../outer.json', which holds a private key");
  CHECK_CONTAINS(messages, "c.json:0:0: error: it reads 'release.jks', which holds a private key");
  for (const auto& [path, bytes] : tree.Tree(".assetc")) CHECK(bytes.find("QQQQ") == std::string::npos);
}

TEST_CASE("What assetc's commands write among the sources does not ship") {
  const SourceTree tree({{"a.txt", "a"}, {"mixed/b.txt", "b"}, {"loose/.gitkeep", ""}});
  tree.Build({"-o", "old"});
  tree.Put("a.txt", "newer");
  tree.Build();
  for (const Args& call :
       std::vector<Args>{{"header", "build/generic", "-o", "assets/ids.h"},
                         {"header", "build/generic", "--embed", "-o", "assets/all.cpp"},
                         {"report", "build/generic", "-o", "assets/report.html"},
                         {"extract", "build/generic", "assets/loose"},
                         {"extract", "build/generic", "assets/by/guid", "--by-guid"},
                         {"patch", "old/generic", "build/generic", "-o", "assets/patch"}}) {
    REQUIRE(tree.Assetc(call).code == 0);
  }
  CHECK(tree.Messages().empty());
  CHECK(tree.Shipped() == Paths{"a.txt", "mixed/b.txt"});

  const Outcome refused = tree.Assetc({"extract", "build/generic", "assets/mixed"});
  CHECK(refused.code == 1);
  CHECK_CONTAINS(refused.err, "has sources in 'assets/mixed'");
  CHECK(tree.Tree("assets/mixed").size() == 1);
  tree.Write("assetc.toml", "ignore = ['raw']");
  CHECK(tree.Assetc({"extract", "old/generic", "assets"}).code == 1);
  for (const std::string folder : {"assets/raw", "beside"}) {
    tree.Write(folder + "/notes.txt", "notes");
    CHECK(tree.Assetc({"extract", "build/generic", folder}).code == 0);
  }

  REQUIRE(tree.Assetc({"extract", "build/generic", "assets/mixed", "--force"}).code == 0);
  tree.Build();
  CHECK(tree.Shipped() == Paths{"a.txt", "mixed/a.txt", "mixed/b.txt", "mixed/mixed/b.txt"});
}

TEST_CASE("A rule or a command that matches no source is a warning") {
  const SourceTree tree({{"Textures/UI/a.png", "a"}, {"Scripts/b.txt", "b"}});
  tree.Write("assetc.toml",
             "[[rules]]\nmatch = 'Texturs/**'\nship = false\n"
             "[[rules]]\nmatch = 'UI/*.png'\nship = false\n"
             "[[rules]]\nmatch = ['*.jpg', '*.png']\ntype = ' Sprite '\n"
             "[[commands]]\nmatch = '*.lua'\nrun = ['cat', '{input}']\n"
             "[[commands]]\nmatch = 'Scripts'\nrun = ['cp', '{input}', '{output}']\ntype = 'Script'\n");
  CHECK(tree.Messages() ==
        "assetc.toml:2:9: warning: this rule matches no source; did you mean 'Textures/**'?\n"
        "assetc.toml:5:9: warning: this rule matches no source; did you mean '**/UI/*.png'?\n"
        "assetc.toml:11:9: warning: this command matches no source\n");
  CHECK(Listed(tree, "type") ==
        std::map<std::string, std::string>{{"Scripts/b.txt", "Script"}, {"Textures/UI/a.png", "Sprite"}});
}

TEST_CASE("A config as people save it gives the clean result or names the cause") {
  const SourceTree tree({{"a.txt", "a"}, {"art/raw/b.txt", "b"}});
  tree.Write("assetc.toml", "# old Mac\rsources = ['assets']\rignore = ['art/raw']\r");
  CHECK(tree.Messages().empty());
  CHECK(tree.Shipped() == Paths{"a.txt"});
  std::string dotted = "a";
  for (int i = 0; i < 100'000; ++i) dotted += ".a";
  const std::pair<std::string, std::string> faults[] = {
      {"ignore = [\"art\\raw\"]", "1:11: error: this holds a control character"},
      {"\nignore = ['caf\xe9']", "error: this is not UTF-8"},
      {"# é\nignore = ['é', “raw”]", "2:16: error: curly quote"},
      {"ignore =\u3000['raw']", "1:9: error: ideographic space"},
      {"ignore = " + std::string(100'000, '['), "error: nesting is deeper than the limit of 256"},
      {dotted + " = 1", "error: nesting is deeper than the limit of 256"}};
  for (const auto& [text, message] : faults) {
    tree.Write("assetc.toml", text);
    CHECK_CONTAINS(tree.Messages(), message);
  }
}

TEST_CASE("A slip in a sidecar is a warning, and another tool's key is none") {
  const SourceTree tree(
      {{"a.bin", "a"},
       {"a.bin.assetinfo",
        R"({"uuid": 1, "type": "x", "data": {}, "settings": {"skip": 1, "date": 2, "importer": {}}})"}});
  CHECK(tree.Messages().empty());
  tree.Put("a.bin.assetinfo",
           "{\"Guid\": \"\",\n\"audio\": {},\n\"settings\": {\"textur\": {},\n\"shipp\": false}}");
  CHECK(tree.Messages() ==
        "a.bin.assetinfo:1:2: warning: unknown key 'Guid' is ignored; did you mean 'guid'?\n"
        "a.bin.assetinfo:2:1: warning: 'audio' is ignored here; put it inside \"settings\"\n"
        "a.bin.assetinfo:3:14: warning: unknown key 'textur' is ignored; did you mean 'texture'?\n"
        "a.bin.assetinfo:4:1: warning: unknown key 'shipp' is ignored; did you mean 'ship'?\n");
}

TEST_CASE("Every fault is reported in one run, and the last good output stays") {
  const SourceTree tree({std::pair("Textures/rock.png", "r")});
  tree.Build();
  const auto good = tree.Tree("build");
  tree.Put("hero.png", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
  tree.Put("comma.json", "[1,\n]");
  tree.Put(
      "typo.json",
      "[\n {\"$asset\": \"Textures/rokc.png\"},\n {\"$asset\": \"rock.png\"}, {\"$asset\": \"comma.json\"}]");
  tree.Put("Same.txt", "1");
  tree.Put("same.TXT", "2");
  tree.Put("caf\xe9.txt", "3");
  const Outcome outcome = tree.Assetc({"build"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.err, "assets/hero.png: error: this is a Git LFS pointer");
  CHECK_CONTAINS(outcome.err, "assets/comma.json:1:3: error: ");
  CHECK_CONTAINS(outcome.err, "error: 'Textures/rokc.png' does not exist; did you mean 'Textures/rock.png'?");
  CHECK_CONTAINS(outcome.err, "error: 'rock.png' does not exist; did you mean 'Textures/rock.png'?");
  CHECK_CONTAINS(outcome.err, "assets/typo.json:3:");
  CHECK_CONTAINS(outcome.err, "assets/same.TXT: error: its path differs from 'assets/Same.txt'");
  CHECK_CONTAINS(outcome.err, "assets/caf\\xe9.txt: error: its name is not UTF-8");
  CHECK_CONTAINS(outcome.out, "6 errors");
  CHECK((tree.Tree("build") == good));
}

TEST_CASE("Each fault of the config has its place and a suggestion") {
  const SourceTree tree({std::pair("a.txt", "a")});
  tree.Write(
      "assetc.toml",
      "source = ['assets']\n[platforms.x]\npreset = 'moblie'\nbudget = 'lots'\n"
      "[[rules]]\nmatch = '*'\nplatforms = ['desktp']\nbuilder = 'cpoy'\nshipp = false\ntextur = {}\n");
  const std::string messages = tree.Messages();
  CHECK_CONTAINS(messages, "assetc.toml:1:1: error: unknown key 'source'; did you mean 'sources'?");
  CHECK_CONTAINS(messages, "assetc.toml:3:10: error: 'preset' is 'moblie'");
  CHECK_CONTAINS(messages, "assetc.toml:4:10: error: 'budget' must be a size");
  for (const char* word : {"'desktop'?", "'copy'?", "'ship'?", "'texture'?"}) CHECK_CONTAINS(messages, word);
}

TEST_CASE("A pattern that starts with the source folder's own name is an error, unless it can match") {
  const SourceTree tree({{"a.txt", "a"}, {"raw/b.txt", "b"}});
  tree.Write("assetc.toml",
             "ignore = ['Assets/raw/**']\n[[rules]]\nmatch = './assets/*.txt'\nship = false\n");
  const std::string messages = tree.Messages();
  CHECK_CONTAINS(messages, "assetc.toml:1:10: error: patterns start inside the source folder");
  CHECK_CONTAINS(messages, "assetc.toml:3:9: error: patterns start inside the source folder");
  tree.Put("assets/raw/c.txt", "c");
  tree.Put("assets/d.txt", "d");
  CHECK(tree.Messages().empty());
  CHECK(tree.Shipped() == Paths{"a.txt", "raw/b.txt"});
  tree.Write("assetc.toml", "sources = ['asets']");
  CHECK_CONTAINS(tree.Messages(), "'asets' does not exist; did you mean 'assets'?");
}

TEST_CASE("What cannot be read is an error unless it is ignored, and a read-only build is replaced") {
  const SourceTree tree({{"a.txt", "a"}, {"raw/b.txt", "b"}});
  const auto build = [&] {
    Args command = {AssetcBinary(), "build", "--json"};
    if (geteuid() == 0)
      command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
    return tree.Run(command);
  };
  const auto set_mode = [&](const char* path, mode_t mode) {
    REQUIRE(chmod(tree.Path(path).c_str(), mode) == 0);
  };
  set_mode("assets/raw", 0);
  CHECK_CONTAINS(build().err, "assets/raw/: error: cannot read");
  tree.Write("assetc.toml", "ignore = ['raw/']");
  REQUIRE(build().code == 0);

  set_mode("build/generic", 0555);
  for (const char* text : {"second", "third"}) {
    tree.Put("a.txt", text);
    CHECK(build().code == 0);
    CHECK(tree.Assetc({"cat", "build/generic", "a.txt"}).out == text);
  }
  tree.Put("a.txt.assetinfo", "{}");
  set_mode("assets/a.txt.assetinfo", 0);
  const sdk::Value unreadable = build().Json()["diagnostics"];
  REQUIRE(unreadable.Items().size() == 1);
  CHECK(unreadable.Items()[0]["file"].Text() == "assets/a.txt.assetinfo");
  set_mode("assetc.toml", 0);
  CHECK(build().Json()["diagnostics"].Items().at(0)["file"].Text() == "assetc.toml");
  for (const char* path : {"assets/raw", "build/generic"}) set_mode(path, 0755);
}

TEST_CASE("A result that cannot be written is an error") {
  const SourceTree tree({std::pair("a.txt", "a")});
  for (const std::string call : {"build --json", "ls build/generic"}) {
    const Outcome outcome = tree.Run({"sh", "-c", "\"$0\" " + call + " > /dev/full", AssetcBinary()});
    CHECK(outcome.code == 1);
    CHECK_CONTAINS(outcome.err, "cannot write 'stdout'");
  }
}

TEST_CASE("Wrong calls exit with 2") {
  const SourceTree tree({std::pair("a.txt", "a")});
  for (const Args& call : std::vector<Args>{{"biuld"},
                                            {"build", "nowhere"},
                                            {"build", "-p", "moblie"},
                                            {"build", "--frob"},
                                            {"build", "--memory", "lots"},
                                            {"build", "--cache", "build/generic/c"},
                                            {"build", "--trace", "build/generic/t.json"},
                                            {"cache", "wipe"},
                                            {}}) {
    CAPTURE(call);
    const Outcome outcome = tree.Assetc(call);
    CHECK(outcome.code == 2);
    CHECK(outcome.out.empty());
  }
  CHECK_FALSE(tree.Exists(".assetc"));
}

TEST_CASE("Later rules win, a sidecar wins over rules, and the first source root wins") {
  const SourceTree tree({{"ui/a.png", "a"},
                         {"ui/b.png", "b"},
                         {"ui/c.png", "c"},
                         {"raw.json", "[1,]"},
                         {"x.ogg", "x"},
                         {"ui/c.png.assetinfo", R"({"settings": {"type": "Own"}})"}});
  tree.Write("common/UI/A.png", "shadowed");
  tree.Write("assetc.toml",
             "sources = ['assets', 'common']\n[platforms.pocket]\ntags = ['small']\n"
             "[[rules]]\nmatch = 'UI/**'\ntype = 'Sprite'\n"
             "[[rules]]\nmatch = 'ui/b.*'\nplatforms = ['small']\ntype = 'Icon'\n"
             "[[rules]]\nmatch = 'raw.json'\nbuilder = 'copy'\n");
  tree.Build({"-p", "generic", "-p", "pocket"});
  std::map<std::string, std::string> types = {{"raw.json", "File"},
                                              {"ui/a.png", "Sprite"},
                                              {"ui/b.png", "Sprite"},
                                              {"ui/c.png", "Own"},
                                              {"x.ogg", "Sound"}};
  CHECK(Listed(tree, "type") == types);
  types["ui/b.png"] = "Icon";
  CHECK(Listed(tree, "type", "pocket") == types);
  CHECK(tree.Assetc({"cat", "build/generic", "ui/a.png"}).out == "a");
}

TEST_CASE("A sidecar gives the GUID, and a file that only has its extension is an asset") {
  const std::string guid = "7a963cfa-e272-4073-82f6-d2b88ec4049a";
  const SourceTree tree(
      {{"hero.bin", "h"},
       {"hero.bin.data",
        "\xef\xbb\xbf\r\n{\"guid\": \"7A963CFA-E272-4073-82F6-D2B88EC4049A\", \"other\": 1}"},
       {"model.onnx", "m"},
       {"model.onnx.data", "\x01weights"},
       {"alone.data", "{}"},
       {"uses.json", R"({"$asset": "HERO.bin"})"}});
  tree.Build();
  CHECK(tree.Shipped() == Paths{"alone.data", "hero.bin", "model.onnx", "model.onnx.data", "uses.json"});
  CHECK(Listed(tree, "guid").at("hero.bin") == guid);
  CHECK(tree.Data("uses.json") == "\"" + guid + "\"");

  tree.Put("model.onnx.assetinfo", R"({"guid": ")" + guid + "\"}");
  CHECK_CONTAINS(tree.Messages(), "'hero.bin' and 'model.onnx' have the same GUID");
  tree.Put("model.onnx.assetinfo", "");
  CHECK_CONTAINS(tree.Messages(), "model.onnx.assetinfo:0:0: warning: it opens no JSON object");
  tree.Put("model.onnx.assetinfo", "<<<<<<< HEAD\n{}");
  CHECK_CONTAINS(tree.Messages(), "model.onnx.assetinfo:1:1: error: ");
  tree.Put("model.onnx.assetinfo", "{\n  \"guid\": \"7\"}");
  CHECK_CONTAINS(tree.Messages(), "model.onnx.assetinfo:2:3: error: 'guid' must be");
}

TEST_CASE("The default GUID is fixed by the path, in any case and Unicode form") {
  const SourceTree composed({std::pair("Caf\xc3\xa9/Rock.png", "r")});
  const SourceTree decomposed({std::pair("cafe\xcc\x81/ROCK.png", "r")});
  composed.Build();
  decomposed.Build();
  // The XXH3-128 of "café/rock.png", as xxhsum -H2 prints it. Games keep these in saved files.
  const std::string guid = "64a15f8b-887b-b27e-db50-1b5a47afa0a7";
  CHECK(Listed(composed, "guid").at("Caf\xc3\xa9/Rock.png") == guid);
  CHECK(Listed(decomposed, "guid").at("caf\xc3\xa9/ROCK.png") == guid);
}

TEST_CASE("A type is the same in either Unicode form") {
  const SourceTree tree({std::pair("a.json",
                                   "{\"type\": \"Epe\xcc\x81"
                                   "e\"}")});
  tree.Build();
  CHECK(Listed(tree, "type").at("a.json") ==
        "Ep\xc3\xa9"
        "e");
}

TEST_CASE("The same sources give the same bytes at any path, -j, locale and order of creation") {
  const SourceTree box;
  for (int i = 0; i < 600; ++i) {
    for (const auto& [project, n] : {std::pair("one/", i), std::pair("an other/place/", 599 - i)}) {
      box.Write(project + ("assets/f" + std::to_string(n % 7)) + "/I" + std::to_string(n) + ".json",
                R"({"x": 0.)" + std::to_string(n) +
                    R"(, "next": {"$asset": "f0/i0.json"}, "text": "the same in each"})");
    }
  }
  CHECK(box.Assetc({"build", "one", "-j1"}, {"LC_ALL=C"}).code == 0);
  CHECK(box.Assetc({"build", "an other/place", "-j5"}, {"LC_ALL=tr_TR.UTF-8", "TZ=Asia/Tokyo"}).code == 0);
  CHECK((box.Tree("one/build") == box.Tree("an other/place/build")));
}

TEST_CASE("Diagnostics stay text on a terminal, and become annotations under GitHub Actions") {
  const SourceTree tree({std::pair("a,b\x1b[2J.json", "[1,]")});
  const Outcome outcome = tree.Assetc({"build"}, {"GITHUB_ACTIONS=true", "GITHUB_WORKSPACE=" + tree.Path()});
  CHECK(outcome.err.find('\x1b') == std::string::npos);
  CHECK_CONTAINS(outcome.err, "\n::error file=assets/a%2Cb");
  CHECK_CONTAINS(outcome.err, ",line=1,col=3::");
}

}  // namespace
}  // namespace assetc::test
