// ls, cat, extract and verify, on builds of real sources and on the frozen ones.
#include <sys/xattr.h>
#include <unistd.h>

#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

constexpr const char* kSwordGuid = "7a963cfa-e272-4073-82f6-d2b88ec4049a";

struct Inspected : Sandbox {
  Inspected() {
    Write("assets/Data/sword.json",
          R"({"type":"Weapon","w":1.0,"z":-0.0,"n":18446744073709551615,"a":[[],{},0.1,"\n"]})");
    Write("assets/Data/sword.json.assetinfo", std::string(R"({"guid":")") + kSwordGuid + "\"}");
    Write("assets/hero.json", R"({"holds":{"$asset":"Data/sword.json"}})");
    Write("assets/Text/caf\xc3\xa9.txt", "coffee");
    Write("assets/Text/notes.txt", std::string(3'000'000, 'n'));
    Write("assets/Text/notes.md", "");
    Build();
  }

  Outcome Inspect(const char* command, Args more = {}) const {
    more.insert(more.begin(), {command, "build/generic"});
    return Assetc(more);
  }

  void CheckFails(const Outcome& outcome, std::string_view message, int code = 1) const {
    CHECK(outcome.code == code);
    CHECK_CONTAINS(outcome.err, message);
  }
};

TEST_CASE_METHOD(Inspected, "ls lists each asset by path, with its type, size and dependencies") {
  const sdk::Value::Array assets = Inspect("ls", {"--json"}).Json().Items();
  REQUIRE(assets.size() == 5);
  CHECK(assets[0]["guid"].Text() == kSwordGuid);
  CHECK(assets[0]["name"].Text() == "Data/sword");
  CHECK(assets[0]["type"].Text() == "Weapon");
  CHECK(assets[3]["file"].Text() == "Text/notes.txt");
  CHECK(Int(assets[3]["size"]) == 3'000'000);
  CHECK(Int(assets[3]["stored"]) < 30'000);
  CHECK(Exists("build/generic/" + assets[3]["pack"].Text()));
  CHECK(assets[4]["deps"].Items().at(0).Text() == kSwordGuid);
  CHECK_CONTAINS(Inspect("ls").out, "Weapon   Data/sword.json\n");
  CheckFails(Assetc({"ls", "build"}), "did you mean 'build/generic'?");
  CheckFails(Assetc({"ls", "absent"}), "is not a folder", 2);
}

TEST_CASE_METHOD(Inspected, "cat takes an asset as a person types it, and says why it finds none") {
  for (const char* asset : {"Text/caf\xc3\xa9.txt", ".\\text\\CAFe\xcc\x81.TXT", " Text/caf\xc3\xa9\r"}) {
    CHECK(Inspect("cat", {asset}).out == "coffee");
  }
  CHECK((Inspect("cat", {"Text/notes.txt"}).out == Read("assets/Text/notes.txt")));
  CHECK(Inspect("cat", {kSwordGuid, "--json"}).out == Read("assets/Data/sword.json") + "\n");
  CheckFails(Inspect("cat", {"Text/notes"}), "ambiguous; ask for one of these paths:\n  Text/notes.md");
  CheckFails(Inspect("cat", {"Data/swrod.json"}), "did you mean 'Data/sword.json'?");
  CheckFails(Inspect("cat", {"assets/hero.json"}), "did you mean 'hero.json'?");
  CheckFails(Inspect("cat", {"Text/notes.txt", "--json"}), "is not MessagePack");
}

TEST_CASE_METHOD(Inspected, "extract replaces only its own unedited files, unless it is forced") {
  REQUIRE(Inspect("extract", {"loose"}).code == 0);
  CHECK((Tree("loose/Text") == Tree("assets/Text")));
  CHECK(Inspect("extract", {"loose"}).code == 0);

  Write("loose/Text/notes.md", "my work");
  Remove("loose/hero.json");
  CheckFails(Inspect("extract", {"loose"}), "Text/notes.md");
  CHECK(Read("loose/Text/notes.md") == "my work");
  CHECK_FALSE(Exists("loose/hero.json"));
  CHECK(Inspect("extract", {"loose", "--force"}).code == 0);
  CHECK(Read("loose/Text/notes.md").empty());
  CheckFails(Inspect("extract", {"build/generic/loose"}), "inside the build", 2);

  if (setxattr(Path("assets/hero.json").c_str(), "user.test", "", 0, 0) != 0) return;
  Write("assets/Text/notes.md", "newer");
  Build();
  CHECK(Inspect("extract", {"loose"}).code == 0);
  CHECK(Read("loose/Text/notes.md") == "newer");
}

TEST_CASE_METHOD(Inspected, "extract writes through no link, even when forced") {
  Write("outside/kept", "kept");
  Write("loose/other", "");
  REQUIRE(symlink("../outside", Path("loose/Text").c_str()) == 0);
  REQUIRE(symlink("../outside/kept", Path("loose/hero.json").c_str()) == 0);
  CheckFails(Inspect("extract", {"loose", "--force"}), "is a link");
  REQUIRE(unlink(Path("loose/Text").c_str()) == 0);
  CHECK(Inspect("extract", {"loose", "--force"}).code == 0);
  CHECK(Tree("outside") == std::map<std::string, std::string>{{"kept", "kept"}});
}

TEST_CASE_METHOD(Inspected, "verify names a damaged file and its assets, and extract saves the others") {
  CHECK_CONTAINS(Inspect("verify").out, "5 assets");
  for (const auto& [name, intact] : Tree("build/generic")) {
    for (const size_t at : {size_t{9}, intact.size() / 2, intact.size() - 1}) {
      std::string bytes = intact;
      bytes[at] ^= 4;
      Write("build/generic/" + name, bytes);
      CheckFails(Inspect("verify"), name);
    }
    Remove("build/generic/" + name);
    CheckFails(Inspect("verify"), name);
    std::string bytes = intact;
    if (const size_t at = bytes.find("coffee"); at != std::string::npos) bytes[at] = 't';
    Write("build/generic/" + name, bytes);
    if (bytes == intact) continue;
    CheckFails(Inspect("verify"), "cannot read 'Text/caf");
    CheckFails(Inspect("extract", {"loose"}), "cannot read 'Text/caf");
    Write("build/generic/" + name, intact);
  }
  CHECK(Tree("loose").size() == 5);
}

TEST_CASE("the commands work on a patch") {
  const Sandbox box;
  const std::string patch = SourcePath("tests/data/format1/patch");
  CHECK_CONTAINS(box.Assetc({"verify", patch}).out, "ok: patch from ");
  CHECK_CONTAINS(box.Assetc({"ls", patch}).out, "removed  Textures/rock.jpg");
  CHECK(box.Assetc({"cat", patch, "Excalibur"}).out == "sharper");
  CHECK(box.Assetc({"extract", patch, "loose"}).code == 0);
  box.Remove("loose/.assetc-extracted");
  CHECK(box.Tree("loose") == std::map<std::string, std::string>{{"Data/Sword.asset", "sharper"}});
}

TEST_CASE("the struct example decodes its data assets") {
  const Sandbox box;
  box.Build({SourcePath("examples/struct"), "-o", "out", "--cache", "cache"});
  CHECK(box.Run({ASSETC_STRUCT_EXAMPLE, "out/generic"}).out ==
        "Ferryman's sword: damage 12, weight 3.5, 2 tags\nLongsword: damage 20, weight 5.0, 0 tags\n");
}

}  // namespace
}  // namespace assetc::test
