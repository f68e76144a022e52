#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "support/sources.h"

namespace assetc::test {
namespace {

struct WatchedTree : SourceTree {
  using SourceTree::SourceTree;

  Child Watch() const { return Start({AssetcBinary(), "build", "--watch", "--explain"}); }
  bool Ships(const std::string& path, const std::string& bytes) const {
    return Eventually([&] { return Assetc({"cat", "build/generic", path}).out == bytes; });
  }
  bool Drops(const std::string& path) const {
    return Eventually([&] {
      return Assetc({"cat", "build/generic", path}).err.find(path) != std::string::npos;
    });
  }
  void Move(const std::string& from, const std::string& to) const {
    REQUIRE(std::rename(Path(from).c_str(), Path(to).c_str()) == 0);
  }
};

bool Says(const Child& child, const std::string& text) {
  return Eventually([&] { return (child.OutSoFar() + child.ErrSoFar()).find(text) != std::string::npos; });
}

TEST_CASE("--watch follows folders that are made, moved and replaced") {
  const WatchedTree tree({std::pair("a.txt", "1")});
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("a.txt", "1"));
  tree.Put("new/deep/b.txt", "2");
  REQUIRE(tree.Ships("new/deep/b.txt", "2"));
  tree.Move("assets/new", "assets/moved");
  REQUIRE(tree.Drops("new/deep/b.txt"));
  tree.Put("moved/deep/b.txt", "3");
  REQUIRE(tree.Ships("moved/deep/b.txt", "3"));

  tree.Write("other/a.txt", "of another branch");
  tree.Move("assets", ".old");
  tree.Move("other", "assets");
  REQUIRE(tree.Ships("a.txt", "of another branch"));
  tree.Put("a.txt", "4");
  CHECK(tree.Ships("a.txt", "4"));
}

TEST_CASE("--watch keeps the last good build through an error, and builds its fix") {
  const WatchedTree tree({{"a.json", "[1]"}, {"b.txt", "old"}});
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("b.txt", "old"));
  const std::string broken = GENERATE("assets/a.json", "assetc.toml");
  tree.Write(broken, "[1,");
  REQUIRE(Says(watcher, broken + ":1:"));
  tree.Put("b.txt", "new");
  CHECK(tree.Ships("b.txt", "old"));
  tree.Write(broken, broken == "assetc.toml" ? "" : "[2]");
  CHECK(tree.Ships("b.txt", "new"));
}

TEST_CASE("--watch warns of a tag that an edit misspells") {
  const auto with_tag = [](const std::string& tag) { return R"({"$platforms": {")" + tag + R"(": {}}})"; };
  const WatchedTree tree({{"a.json", with_tag("handheld")}, {"b.txt", "1"}});
  tree.Write("assetc.toml", "[platforms.pocket]\npreset = 'mcu'\ntags = ['handheld']");
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("b.txt", "1"));
  tree.Put("b.txt", "2");
  REQUIRE(tree.Ships("b.txt", "2"));
  tree.Put("a.json", with_tag("handhelt"));
  CHECK(Says(watcher, "did you mean 'handheld'?"));
}

TEST_CASE("--watch rebuilds the readers of a file, an ignored one or one behind a link too") {
  const WatchedTree tree(
      {{"base.json", R"({"v": 1})"}, {"child.json", R"({"$extends": "base.json"})"}, {"real/a.txt", "1"}});
  const bool ignored = GENERATE(false, true);
  if (ignored) tree.Write("assetc.toml", "ignore = ['base.json']");
  if (ignored) REQUIRE(symlink("real/a.txt", tree.Path("assets/link.txt").c_str()) == 0);
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("child.json", "\x81\xa1v\x01"));
  tree.Put("base.json", R"({"v": 2})");
  CHECK(tree.Ships("child.json", "\x81\xa1v\x02"));
  CHECK(Says(watcher, "ran child.json: 'base.json' changed"));
  tree.Put("real/a.txt", "2");
  CHECK(tree.Ships(ignored ? "link.txt" : "real/a.txt", "2"));
}

TEST_CASE("--watch follows hard links, links into skipped folders, and a source root that is a link") {
  const WatchedTree tree({{"a.txt", "1"}, {".store/.b", "1"}});
  tree.Write("other/a.txt", "of the other root");
  tree.Write("assetc.toml", "sources = ['current']");
  REQUIRE(link(tree.Path("assets/a.txt").c_str(), tree.Path("assets/twin.txt").c_str()) == 0);
  REQUIRE(symlink(".store/.b", tree.Path("assets/b.txt").c_str()) == 0);
  REQUIRE(symlink("assets", tree.Path("current").c_str()) == 0);
  REQUIRE(symlink("other", tree.Path("next").c_str()) == 0);
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("b.txt", "1"));
  tree.Run({"sh", "-c", "printf 2 >> assets/a.txt"});
  CHECK(tree.Ships("twin.txt", "12"));
  tree.Put(".store/.b", "2");
  CHECK(tree.Ships("b.txt", "2"));
  tree.Move("next", "current");
  CHECK(tree.Ships("a.txt", "of the other root"));
}

TEST_CASE("--watch finds a change that gives no event") {
  const WatchedTree tree({{"a.txt", "1"}, {"b.txt", "1"}});
  REQUIRE(link(tree.Path("assets/a.txt").c_str(), tree.Path("elsewhere").c_str()) == 0);
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("a.txt", "1"));
  tree.Run({"sh", "-c", "printf 2 >> elsewhere"});
  CHECK(tree.Ships("a.txt", "12"));
  tree.Put("a.txt", "3");
  CHECK(tree.Ships("a.txt", "3"));
}

TEST_CASE("--watch recovers from events that the kernel dropped") {
  const WatchedTree tree({{"a.txt", "1"}, {"b.txt", "1"}, {"late.txt", "1"}});
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("late.txt", "1"));
  watcher.Signal(SIGSTOP);
  // Dot files are no sources, so these events only fill the queue.
  const long capacity = std::stol(tree.Run({"cat", "/proc/sys/fs/inotify/max_queued_events"}).out);
  tree.Put(".a", "");
  for (long i = 0; i < std::min(capacity, 1L << 20) / 4 + 1; ++i) {
    std::rename(tree.Path("assets/.a").c_str(), tree.Path("assets/.b").c_str());
    std::rename(tree.Path("assets/.b").c_str(), tree.Path("assets/.a").c_str());
  }
  tree.Put("late.txt", "2");
  watcher.Signal(SIGCONT);
  CHECK(tree.Ships("late.txt", "2"));
}

TEST_CASE("--watch loses no change that came while the cache could not be opened") {
  const WatchedTree tree({{"a.txt", "1"}, {"b.txt", "1"}});
  const Child watcher = tree.Watch();
  REQUIRE(Says(watcher, "done in"));
  tree.Build();  // It gets the cache only once the watcher is at rest.
  tree.Remove(".assetc");
  tree.Write(".assetc", "in the way");
  tree.Put("a.txt", "2");
  REQUIRE(Says(watcher, "choose another place for the cache"));
  tree.Remove(".assetc");
  tree.Put("b.txt", "2");
  REQUIRE(tree.Ships("b.txt", "2"));
  CHECK(tree.Assetc({"cat", "build/generic", "a.txt"}).out == "2");
}

TEST_CASE("A running game picks up a saved change") {
  const WatchedTree tree({std::pair("sign.txt", "Open\n")});
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("sign.txt", "Open\n"));
  const Child game = tree.Start({ASSETC_LIVE_RELOAD, "build/generic"});
  REQUIRE(Says(game, "The sign says: Open"));
  tree.Put("sign.txt", "Closed\n");
  CHECK(Says(game, "The sign says: Closed"));
}

TEST_CASE("--watch leaves the cache to others between builds, and survives its removal") {
  const WatchedTree tree({{"a.json", "1"}, {"b.json", "2"}});
  const Child watcher = tree.Watch();
  REQUIRE(tree.Ships("a.json", "\x01"));
  CHECK(Int(tree.Build()["jobs"]["run"]) == 0);
  tree.Remove(".assetc");
  tree.Remove("build");
  tree.Put("a.json", "3");
  CHECK(tree.Ships("a.json", "\x03"));
  CHECK(tree.Ships("b.json", "\x02"));
}

}  // namespace
}  // namespace assetc::test
