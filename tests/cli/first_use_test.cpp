// What a person meets first: the examples, the help, and the answer to a slip.
#include <string>

#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

TEST_CASE("the village builds with no warning, and ships only what its first scene leads to") {
  const Sandbox box;
  box.Build({SourcePath("examples/village"), "--strict", "-o", "out", "--cache", "cache"});
  const std::string listing = box.Assetc({"ls", "out/generic", "--json"}).out;
  for (const char* path : {"Scenes/cellar.scene", "Icons/bread.png", "Meshes/barrel.mesh",
                           "Textures/planks.png", "3f6c1d0e-8b52-4a97-b1e4-5d20c7a9f368"}) {
    CHECK_CONTAINS(listing, path);
  }
  CHECK(listing.find("old_sign") == std::string::npos);
  CHECK(box.Assetc({"verify", "out/generic"}).code == 0);
}

TEST_CASE("a wrong call exits with 2, and says on stderr what to type instead") {
  const Sandbox box;
  box.Write("assets/a.txt", "a");
  const std::pair<Args, std::string> calls[] = {
      {{}, "assetc [OPTIONS] [COMMAND]"},
      {{"biuld"}, "did you mean 'build'?"},
      {{"version"}, "did you mean '--version'?"},
      {{"help", "biuld"}, "did you mean 'build'?"},
      {{"--json", "build"}, "options come after the command"},
      {{"build", "--wacth"}, "there is no option '--wacth'; did you mean '--watch'?"},
      {{"build", "-j", "x"}, "'x' is not a whole number"},
      {{"build", "-j", "-1"}, "'-1' is not a whole number"},
      {{"build", "-j", "99999999999"}, "is too large"},
      {{"build", "-p"}, "--platform needs a value: PLATFORM"},
      {{"build", "-p", "desktop", "mobile"}, "write -p mobile"},
      {{"build", "-p", "desktop,mobile"}, "give -p once for each"},
      {{"deps", "-p", "mcu", "-p", "mobile"}, "--platform can be given only once"},
      {{"deps", "--kind", "sources"}, "not one of product, source, job; did you mean 'source'?"},
      {{"ls", "a", "b"}, "'b' is one argument too many"},
      {{"patch", "a", "b"}, "Usage: assetc patch OLD NEW -o DIR"},
      {{"patch", "a", "b", "--ouput=c"}, "did you mean '--output'?"},
  };
  for (const auto& [call, advice] : calls) {
    const Outcome outcome = box.Assetc(call);
    CAPTURE(call);
    CHECK(outcome.code == 2);
    CHECK(outcome.out.empty());
    CHECK_CONTAINS(outcome.err, advice);
  }
  CHECK_FALSE(box.Exists("build"));
}

TEST_CASE("help is a command as well as an option") {
  const Sandbox box;
  CHECK(box.Assetc({"help"}).out == box.Assetc({"--help"}).out);
  const Outcome help = box.Assetc({"help", "build"});
  CHECK(help.code == 0);
  CHECK_CONTAINS(help.out, "--watch");
}

TEST_CASE("a number with a leading zero is decimal") {
  const Sandbox box;
  box.Write("assets/a.txt", "a");
  CHECK(box.Assetc({"deps", "--depth", "08"}).code == 0);
}

TEST_CASE("an argument that is also an option is completed as both") {
  const Sandbox box;
  CHECK_CONTAINS(box.Assetc({"completions", "bash"}).out, "'cache --project '");
  CHECK_CONTAINS(box.Assetc({"manual"}).out, "assetc cache stats|gc [PROJECT]\n");
}

TEST_CASE("the command that init suggests runs in a shell, and its commented settings are valid") {
  const Sandbox box;
  CHECK_CONTAINS(box.Assetc({"init", "my game"}).out, "assetc build 'my game'\n");
  box.Run({"sed", "-i", "-E", R"(s/^# (\[|[a-z]+ = )/\1/)", "my game/assetc.toml"});
  box.Write("my game/assets/Scenes/a.scene", "{}");
  box.Write("my game/assets/b.txt", "b");
  CHECK(Int(box.Build({"my game", "-p", "handheld"})["assets"]) == 1);
}

TEST_CASE("a top-level key at the end of the config is said to be misplaced, not unknown") {
  const Sandbox box;
  box.Write("assets/a.txt", "a");
  for (const std::string table : {"[[rules]]\nmatch = '*'", "[platforms.tv]"}) {
    box.Write("assetc.toml", table + "\nroots = ['a.txt']\n");
    CHECK_CONTAINS(box.Assetc({"build"}).err, "'roots' is inside a table here; move it above");
  }
}

TEST_CASE("a file is not offered as the target of its own broken reference") {
  const Sandbox box;
  box.Write("assets/sword.json", R"({"icon": {"$asset": "sword.png"}})");
  CHECK_CONTAINS(box.Assetc({"build"}).err, "'sword.png' does not exist\n");
  box.Write("assets/sword.jpg", "");
  CHECK_CONTAINS(box.Assetc({"build"}).err, "did you mean 'sword.jpg'?");
}

TEST_CASE("deps says how to name a project that was given as the asset") {
  const Sandbox box;
  box.Write("game/assets/a.txt", "a");
  box.Write("here/assets/b.txt", "b");
  CHECK_CONTAINS(box.Assetc({"deps", "game", "--project", "here"}).err, "name a project with --project");
}

}  // namespace
}  // namespace assetc::test
