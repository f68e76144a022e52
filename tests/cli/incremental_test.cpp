// Promise 1 as a property: after any edit, a build with history equals one with none.
#include <csignal>

#include "base/json.h"
#include "support/catch.h"
#include "support/random_dependencies.h"
#include "support/random_editor.h"

namespace assetc::test {
namespace {

using FileTree = std::map<std::string, std::string>;

Args BuildOfGame(const Args& more) {
  Args arguments = {"build", "game", "--json", "-p", "generic", "-p", "pocket"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

// All of a report that may not depend on history.
std::string Verdict(const sdk::Value& report) {
  return tool::ToJson(report["ok"]) + tool::ToJson(report["assets"]) + tool::ToJson(report["diagnostics"]);
}

struct CleanBuild {
  explicit CleanBuild(const Sandbox& box) {
    box.Remove("clean");
    const Outcome outcome = box.Assetc(BuildOfGame({"-o", "clean/out", "--cache", "clean/cache", "-j1"}));
    ok = outcome.code == 0;
    verdict = Verdict(outcome.Json());
    if (ok) files = box.Tree("clean/out");
  }

  bool ok;
  std::string verdict;
  FileTree files;
};

TEST_CASE("An incremental build equals a clean one after every random edit") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  const Sandbox box;
  RandomEditor editor(box, seed);
  FileTree last_good;
  std::string edits;
  int good = 0;
  for (int step = 0; step < 50; ++step) {
    edits += editor.Edit() + "\n";
    CAPTURE(seed, edits);
    const sdk::Value report = box.Assetc(BuildOfGame({"-j3"})).Json();
    const CleanBuild clean(box);
    REQUIRE(Verdict(report) == clean.verdict);
    if (clean.ok) last_good = clean.files;
    REQUIRE((last_good.empty() || box.Tree("game/build") == last_good));
    good += clean.ok ? 1 : 0;
    if (!clean.ok && good > 0) editor.Undo();
  }
  CHECK(good >= 20);
}

TEST_CASE("An incremental build equals a clean one with every kind of dependency") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  const Sandbox box;
  RandomDependencies editor(box, seed);
  std::string edits;
  int good = 0;
  for (int step = 0; step < 60; ++step) {
    edits += editor.Edit() + "\n";
    CAPTURE(seed, edits);
    const sdk::Value report = box.Assetc(BuildOfGame({"-j3"})).Json();
    const CleanBuild clean(box);
    REQUIRE(Verdict(report) == clean.verdict);
    REQUIRE((!clean.ok || box.Tree("game/build") == clean.files));
    good += clean.ok ? 1 : 0;
    if (!clean.ok) editor.Undo();
  }
  CHECK(good >= 30);
}

TEST_CASE("A watched build equals a clean one after every random edit") {
  const unsigned seed = GENERATE(2U, 3U);
  const Sandbox box;
  RandomEditor editor(box, seed);
  Args command = BuildOfGame({"--watch"});
  command.insert(command.begin(), AssetcBinary());
  Child watcher = box.Start(command);
  std::string edits;
  int good = 0;
  for (int step = 0; step < 40; ++step) {
    edits += editor.Edit() + "\n";
    const CleanBuild clean(box);
    std::string verdict;
    const bool caught_up = Eventually([&] {
      std::string lines = watcher.OutSoFar();
      if (!lines.ends_with('\n')) return false;
      lines.pop_back();
      verdict = Verdict(Outcome{0, lines.substr(lines.rfind('\n') + 1), ""}.Json());
      try {
        return verdict == clean.verdict && (!clean.ok || box.Tree("game/build") == clean.files);
      } catch (const std::exception&) {
        return false;  // A build was published while this read the folder.
      }
    });
    CAPTURE(seed, edits, verdict, clean.verdict);
    REQUIRE(caught_up);
    good += clean.ok ? 1 : 0;
    if (!clean.ok && good > 0) editor.Undo();
  }
  CHECK(good >= 15);
  watcher.Signal(SIGINT);
  CHECK(watcher.Wait().code == 130);
}

}  // namespace
}  // namespace assetc::test
