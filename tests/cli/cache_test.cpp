#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "base/file.h"
#include "support/sources.h"

namespace assetc::test {
namespace {

struct CachedTree : SourceTree {
  CachedTree()
      : SourceTree({{"a.json", R"({"uses": {"$asset": "rock.bin"}})"},
                    {"base.json", R"({"v": 1})"},
                    {"child.json", R"({"$extends": "base.json"})"},
                    {"rock.bin", "rock"}}) {}

  // "JOB: REASON" for each job that ran.
  Lines Ran(Args arguments = {"--explain"}) const {
    const sdk::Value report = Build(std::move(arguments));
    Lines lines;
    for (const sdk::Value& line : report["platforms"].Items().at(0)["explain"].Items()) {
      lines.push_back(line["job"].Text() + ": " + line["reason"].Text());
    }
    CHECK(Int(report["jobs"]["run"]) == static_cast<int64_t>(lines.size()));
    return lines;
  }

  // Builds once the sources' stamps are old enough to be trusted, so that the next build takes its quickest
  // way.
  void Settle() const {
    usleep(50'000);
    Build();
  }

  void CheckEqualsClean() const {
    Remove("clean");
    Build({"-o", "clean/out", "--cache", "clean/cache"});
    CHECK((Tree("build") == Tree("clean/out")));
  }

  int64_t CacheBytes() const { return Int(Assetc({"cache", "stats", "--json"}).Json()["bytes"]); }
};

using Reasons = CachedTree::Lines;

std::string NoisyJson(unsigned seed, size_t size) {
  std::mt19937 random(seed);
  std::string text = "\"";
  while (text.size() < size) text += static_cast<char>('a' + random() % 26);
  return text + "\"";
}

TEST_CASE("--explain names what made each job run") {
  const CachedTree tree;
  CHECK(tree.Ran().size() == 4);
  CHECK(tree.Ran().empty());
  tree.Put("base.json", R"({"v": 2})");
  CHECK(tree.Ran() == Reasons{"base.json: the source changed", "child.json: 'base.json' changed"});
  tree.Put("rock.bin.assetinfo", R"({"guid": "7a963cfa-e272-4073-82f6-d2b88ec4049a"})");
  CHECK(tree.Ran() == Reasons{"a.json: the GUID of 'rock.bin' changed"});
  tree.Write("assetc.toml", "[[rules]]\nmatch = '*.bin'\ntype = 'Rock'\n");
  CHECK(tree.Ran() == Reasons{"rock.bin: its builder, or a rule that applies to it, changed"});
  tree.Put("rock.bin", "another rock");
  CHECK(tree.Ran() == Reasons{"rock.bin: the source changed"});
}

TEST_CASE("--dry-run lists what would run, and leaves it to run") {
  const CachedTree tree;
  CHECK(tree.Ran({"--dry-run"}).size() == 4);
  CHECK_FALSE(tree.Exists("build"));
  CHECK(tree.Ran().size() == 4);
  const auto before = tree.Tree("build");
  tree.Put("rock.bin", "other");
  CHECK(tree.Ran({"--dry-run"}) == Reasons{"rock.bin: the source changed"});
  CHECK((tree.Tree("build") == before));
  CHECK(tree.Ran() == Reasons{"rock.bin: the source changed"});
}

TEST_CASE("An edit that keeps the size and the mtime is caught") {
  const CachedTree tree;
  tree.Settle();
  const std::string path = tree.Path("assets/rock.bin");
  struct stat before {};
  stat(path.c_str(), &before);
  tree.Put("rock.bin", "ROCK");
  const timespec times[] = {before.st_atim, before.st_mtim};
  REQUIRE(utimensat(AT_FDCWD, path.c_str(), times, 0) == 0);
  tree.Build();
  CHECK(tree.Assetc({"cat", "build/generic", "rock.bin"}).out == "ROCK");
}

TEST_CASE("Edits during builds never leave stale or torn output") {
  const CachedTree tree;
  const auto version = [](int number) {
    return std::string(2'000'000, static_cast<char>('a' + number % 26));
  };
  tree.Put("big.bin", version(0));
  std::atomic<bool> stop = false;
  std::thread editor([&] {
    for (int i = 1; !stop; ++i, usleep(7000))
      tool::WriteFileAtomically(tree.Path("assets/big.bin"), version(i));
  });
  for (int i = 0; i < 6; ++i) {
    const Outcome outcome = tree.Assetc({"build"});
    if (outcome.code != 0) {
      CHECK_CONTAINS(outcome.err, "keeps changing");
      break;
    }
    const std::string bytes = tree.Assetc({"cat", "build/generic", "big.bin"}).out;
    CHECK((bytes == version(bytes[0] - 'a')));
  }
  stop = true;
  editor.join();
  tree.Build();
  tree.CheckEqualsClean();
}

TEST_CASE("A fresh checkout with a restored cache runs no builder, nor does a branch built before") {
  const CachedTree tree;
  tree.Build();
  const auto first = tree.Tree("build");
  tree.Put("base.json", R"({"v": 2})");
  tree.Build();
  tree.Put("base.json", R"({"v": 1})");
  CHECK(tree.Ran().empty());

  for (const auto& [path, bytes] : tree.Tree("assets")) tree.Write("elsewhere/assets/" + path, bytes);
  for (const auto& [path, bytes] : tree.Tree(".assetc")) tree.Write("restored/" + path, bytes);
  CHECK(tree.Ran({"--explain", "elsewhere", "--cache", "restored"}).empty());
  CHECK((tree.Tree("elsewhere/build") == first));
}

TEST_CASE("A product that comes out the same changes no output file") {
  const CachedTree tree;
  tree.Build();
  const uint64_t table = tool::StampOf(tree.Path("build/generic/asset_table.bin"))->digest;
  tree.Put("a.json", R"({ "uses" : {"$asset": "./ROCK.bin"} })");
  CHECK(tree.Ran() == Reasons{"a.json: the source changed"});
  CHECK(tool::StampOf(tree.Path("build/generic/asset_table.bin"))->digest == table);
}

TEST_CASE("An added file fixes a reference, and shadows a later source root") {
  const CachedTree tree;
  tree.Write("assetc.toml", "sources = ['mod', 'assets']");
  tree.Write("mod/needs.json", R"({"$asset": "late.bin"})");
  CHECK_CONTAINS(tree.Messages(), "'late.bin' does not exist");
  tree.Put("late.bin", "here");
  tree.Settle();
  tree.Write("mod/BASE.json", R"({"v": 7})");
  tree.Build();
  CHECK(tree.Data("child.json") == R"({"v":7})");
}

TEST_CASE("A cached build repeats its warnings, and a failed job fails again") {
  const CachedTree tree;
  tree.Put("twice.json", R"({"k": 1, "k": 2})");
  const std::string warning = tree.Messages();
  CHECK_CONTAINS(warning, "twice.json:1:10: warning");
  tree.Settle();
  CHECK(tree.Messages() == warning);
  CHECK_CONTAINS(tree.Messages({"--strict"}), "twice.json:1:10: error");
  tree.Put("twice.json", "[1,]");
  const std::string error = tree.Messages();
  CHECK_CONTAINS(error, "error");
  CHECK(tree.Messages() == error);
  CHECK(Int(tree.Assetc({"build", "--json"}).Json()["jobs"]["failed"]) == 1);
}

TEST_CASE("Any file of the cache may be lost, cut short or damaged") {
  const CachedTree tree;
  tree.Put("large.json", NoisyJson(1, 300'000));
  tree.Settle();
  const auto output = tree.Tree("build");
  const auto cache = tree.Tree(".assetc");
  std::mt19937 random(1);
  for (const auto& [victim, intact] : cache) {
    if (intact.size() < 100) continue;
    for (int harm = 0; harm < 4; ++harm) {
      CAPTURE(victim, harm);
      for (const auto& [path, bytes] : cache) tree.Write(".assetc/" + path, bytes);
      std::string bytes = intact.substr(0, harm == 1 ? intact.size() / 2 : intact.size());
      for (size_t at = harm == 2 ? 8 : 64; harm >= 2 && at < bytes.size(); at += 1 + random() % 40)
        bytes[at] ^= static_cast<char>(random());
      tree.Write(".assetc/" + victim, bytes);
      if (harm == 0) tree.Remove(".assetc/" + victim);
      tree.Remove("build");
      tree.Build();
      CHECK((tree.Tree("build") == output));
    }
  }
}

TEST_CASE("An output file that was deleted or changed is repaired") {
  const CachedTree tree;
  tree.Settle();
  const auto output = tree.Tree("build");
  for (auto [path, bytes] : output) {
    CAPTURE(path);
    tree.Remove("build/" + path);
    CHECK(tree.Ran().empty());
    CHECK((tree.Tree("build") == output));
    bytes.back() ^= 1;
    tree.Write("build/" + path, bytes);
    tree.Build();
    CHECK((tree.Tree("build") == output));
  }
}

TEST_CASE("Copied files are not stored in the cache") {
  const CachedTree tree;
  tree.Put("movie.bin", NoisyJson(2, 2'000'000));
  tree.Build();
  CHECK(tree.CacheBytes() < 100'000);
}

TEST_CASE("The cache stays under its cap by dropping what was used least recently") {
  const CachedTree tree;
  tree.Write("assetc.toml", "cache_size = '1 MiB'");
  const size_t size = GENERATE(100'000U, 270'000U);
  for (unsigned version = 0; version < 14; ++version) {
    tree.Put("level.json", NoisyJson(version, size));
    CHECK(tree.Ran().size() == (version == 0 ? 5 : 1));
    CHECK(tree.CacheBytes() <= 1 << 20);
  }
  tree.Put("level.json", NoisyJson(12, size));
  CHECK(tree.Ran().empty());
  tree.Put("level.json", NoisyJson(0, size));
  CHECK(tree.Ran().size() == 1);
  tree.CheckEqualsClean();

  tree.Write(".assetc/notes.txt", "someone else's");
  CHECK(tree.Assetc({"cache", "gc", "--max-size", "0"}).code == 0);
  CHECK(tree.CacheBytes() < 20'000);
  CHECK(tree.Exists(".assetc/notes.txt"));
}

TEST_CASE("A second build waits for the first, and can be interrupted while it does") {
  const CachedTree tree;
  tree.Build();
  tree.Put("rock.bin", "new");
  tool::File lock = tool::File::OpenToRead(tree.Path(GENERATE(".assetc/assetc-cache/lock", "build")));
  lock.Lock([] {});
  const auto waits = [](const Child& child) {
    return Eventually(
        [&] { return child.ErrSoFar().find("waiting for another assetc") != std::string::npos; });
  };
  Child impatient = tree.Start({AssetcBinary(), "build"});
  REQUIRE(waits(impatient));
  Child patient = tree.Start({AssetcBinary(), "build"});
  REQUIRE(waits(patient));
  impatient.Signal(SIGINT);
  CHECK(impatient.Wait().code == 130);
  lock = {};
  CHECK(patient.Wait().code == 0);
  tree.CheckEqualsClean();
}

TEST_CASE("only the cache that saw a folder written lets a build skip encoding its packs") {
  const CachedTree tree;
  tree.Build();
  const auto encodes = [&](const std::string& cache) {
    tree.Build({"--cache", cache, "--trace", "trace.json"});
    return tree.Read("trace.json").find("write pack") != std::string::npos;
  };
  tree.Put("rock.bin", "rock");
  CHECK_FALSE(encodes(".assetc"));
  CHECK(encodes("another"));
  tree.CheckEqualsClean();
}

TEST_CASE("--trace replaces only a trace, and a trace never ships") {
  const CachedTree tree;
  REQUIRE(mkfifo(tree.Path("pipe").c_str(), 0600) == 0);
  for (const char* command : {"build", "deps"}) {
    for (const char* path : {"assets/rock.bin", "assets", "pipe"}) {
      CHECK(tree.Assetc({command, "--trace", path}).code == 2);
    }
  }
  CHECK(tree.Read("assets/rock.bin") == "rock");
  for (int i = 0; i < 2; ++i) tree.Build({"--trace", "assets/new/trace.json"});
  CHECK(tree.Exists("assets/new/trace.json"));
  CHECK(tree.Messages().empty());
  CHECK(tree.Shipped() == Reasons{"a.json", "base.json", "child.json", "rock.bin"});
}

TEST_CASE("--trace writes a span for each stage and each call") {
  const CachedTree tree;
  tree.Build({"--trace", "trace.json"});
  const sdk::Value trace = Outcome{0, tree.Read("trace.json"), ""}.Json();
  std::string names;
  for (const sdk::Value& event : trace["traceEvents"].Items()) {
    CHECK(event["ph"].Text() == (names.empty() ? "M" : "X"));
    names += "<" + event["name"].Text() + ">";
  }
  for (const char* name : {"<scan>", "<plan>", "<child.json>", "<link>", "<pack>"})
    CHECK_CONTAINS(names, name);
}

}  // namespace
}  // namespace assetc::test
