// The algorithms under the build, each against a simpler way of getting the same answer.
#include <fnmatch.h>

#include <atomic>
#include <cstdio>
#include <random>

#include "base/error.h"
#include "base/file.h"
#include "base/thread_pool.h"
#include "build/inputs.h"
#include "graph/components.h"
#include "project/glob_set.h"
#include "project/path.h"
#include "project/slips.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::tool {
namespace {

// `**` by trying every split, and the C library's matcher for the rest.
bool MatchesSlowly(const std::string& pattern, const std::string& path) {
  const size_t deep = pattern.find("**/");
  if (deep == std::string::npos) return fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0;
  std::string folders;
  for (int depth = 0; depth < 6; ++depth, folders += "*/") {
    if (MatchesSlowly(pattern.substr(0, deep) + folders + pattern.substr(deep + 3), path)) return true;
  }
  return false;
}

TEST_CASE("A file that took another's place since the scan is not hashed under the old stamp") {
  const test::Sandbox box;
  box.Write("assets/level/a.txt", "one");
  box.Write("other/a.txt", "two");
  Listener listener;
  Diagnostics diagnostics;
  Workspace workspace({box.Path()}, 1, listener, diagnostics);
  Cache cache(workspace.project.cache, workspace.project.folder, [] {});
  Inputs inputs(workspace, Scan(workspace.project, workspace.pool), cache);
  REQUIRE(rename(box.Path("assets/level").c_str(), box.Path("aside").c_str()) == 0);
  REQUIRE(rename(box.Path("other").c_str(), box.Path("assets/level").c_str()) == 0);
  CHECK_THROWS_AS(inputs.reader.HashOf(0), InputChanged);
}

TEST_CASE("Globs agree with fnmatch") {
  std::mt19937 random(1);
  const auto make = [&](const std::vector<std::string>& folders, const std::vector<std::string>& names) {
    std::string text;
    for (size_t depth = random() % 4; depth > 0; --depth) text += folders[random() % folders.size()] + "/";
    return text + names[random() % names.size()];
  };
  const std::vector<std::string> parts = {"a", "b", "ab", "aab", "ba"};
  int matches = 0;
  for (int i = 0; i < 20000; ++i) {
    const std::string pattern =
        make({"a", "*", "**", "**", "a*", "*b", "?b", "*a*"}, {"*", "a*b", "*b", "?", "ab"});
    const std::string path = make(parts, parts);
    const bool expected = MatchesSlowly(pattern, path);
    matches += expected ? 1 : 0;
    if (Glob::Anchored(pattern).Matches(path) != expected) FAIL(pattern << " on " << path);
  }
  CHECK(matches > 1000);
}

TEST_CASE("Patterns take braces, either slash and any letter case") {
  CHECK(Glob::Loose("*.{PNG,jpg}").Matches("a/b/C.png"));
  CHECK(Glob::Loose("ui\\").Matches("menu/UI/deep/a.png"));
  CHECK_FALSE(Glob::Loose("ui/*.png").Matches("menu/ui/a.png"));
  CHECK(Glob::Anchored("caf?/**").Matches("caf\xc3\xa9/a/b"));
  CHECK(Glob::Anchored("{x}/*.{png,{jpg,tga}}").Matches("{x}/a.tga"));
  CHECK(Glob::Wildcard("a%.txt").Matches("a/b/c.txt"));
  CHECK_FALSE(Glob::Anchored("**a**a**a**a**a**a**a**a**c*").Matches(std::string(4000, 'a')));
}

TEST_CASE("A set of globs finds what its globs find one by one") {
  std::mt19937 random(3);
  const auto make = [&](const std::vector<std::string>& pieces) {
    std::string text;
    for (size_t count = 1 + random() % 4; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
  };
  std::vector<GlobSet::Member> members;
  for (uint32_t i = 0; i < 200; ++i)
    members.push_back({Glob::Loose(make({"*", "**/", "?", "a", "Rock", "ui/", "{a,tree}", ".png"})), i / 2});
  const GlobSet set(members);
  size_t matches = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::string path = make({"a", "rock", "UI/", "tree", ".PNG"});
    std::vector<uint32_t> expected;
    for (const auto& [glob, label] : members) {
      if (glob.Matches(path) && (expected.empty() || expected.back() != label)) expected.push_back(label);
    }
    std::vector<uint32_t> labels;
    set.Match(path, labels);
    if (labels != expected) FAIL(path);
    matches += labels.size();
  }
  CHECK(matches > 1000);
}

TEST_CASE("A slip is one letter off, and another word is no slip") {
  const std::string_view known[] = {"texture", "ship", "mesh", "guid"};
  for (const char* word : {"Texture", "textur", "textures", "texutre", "textire", "texture "})
    CHECK(WordMeant(word, known) == "texture");
  CHECK(WordMeant("meshes", known) == "mesh");
  for (const char* word : {"texture", "text", "fixture", "skip", "uuid", "uid", "mask", ""})
    CHECK(WordMeant(word, known).empty());
}

TEST_CASE("A path has one spelling") {
  CHECK(CleanPath("\\a\\\\b/./c/../d/") == "a/b/d");
  CHECK(CleanPath("a/../../../b") == "../../b");
  CHECK(ResolvePath("..\\x.png", "a/b/c.json") == "a/x.png");
  CHECK(ResolvePath(".hidden/x", "a/c.json") == ".hidden/x");
  CHECK(ResolvePath("..", "c.json") == "..");
}

TEST_CASE("Components hold just the vertices that reach each other, and come after what they lead to") {
  std::mt19937 random(2);
  constexpr uint32_t kSize = 12;
  for (int round = 0; round < 100; ++round) {
    Adjacency graph;
    bool reaches[kSize][kSize] = {};
    for (uint32_t from = 0; from < kSize; graph.EndVertex(), ++from) {
      reaches[from][from] = true;
      for (size_t edges = random() % 3; edges > 0; --edges)
        reaches[from][graph.to.emplace_back(random() % kSize)] = true;
    }
    for (uint32_t via = 0; via < kSize; ++via) {
      for (auto& row : reaches) {
        for (uint32_t to = 0; to < kSize; ++to) row[to] = row[to] || (row[via] && reaches[via][to]);
      }
    }
    const Components components = FindComponents(graph);
    for (uint32_t a = 0; a < kSize; ++a) {
      for (uint32_t b = 0; b < kSize; ++b) {
        if (!reaches[a][b] && components.of[a] == components.of[b]) FAIL("joined");
        if (reaches[a][b] && components.of[a] < components.of[b]) FAIL("out of order");
      }
    }
  }
  SUCCEED();
}

TEST_CASE("A loop of 100,000 is found without recursion, and told briefly") {
  Adjacency ring;
  for (uint32_t vertex = 0; vertex < 100'000; ring.EndVertex(), ++vertex)
    ring.to.push_back((vertex + 1) % 100'000);
  const auto loops = FindLoops(ring, FindComponents(ring));
  REQUIRE(loops.size() == 1);
  const std::string text = DescribeLoop(loops[0], [](uint32_t vertex) { return std::to_string(vertex); });
  CHECK(text.starts_with("0 -> 1 -> 2"));
  CHECK(text.ends_with("99999 -> 0"));
  CHECK(text.size() < 300);
}

TEST_CASE("Nested parallel loops run each index once, and pass on an exception") {
  ThreadPool pool(4);
  std::vector<std::atomic<int>> runs(2500);
  pool.ParallelFor(
      50, [&](size_t outer) { pool.ParallelFor(50, [&](size_t inner) { ++runs[outer * 50 + inner]; }); });
  CHECK(std::ranges::all_of(runs, [](const std::atomic<int>& count) { return count == 1; }));
  const auto fail_inside = [&](size_t outer) {
    pool.ParallelFor(9, [&](size_t inner) {
      if (outer == 5 && inner == 5) throw Error("five");
    });
  };
  CHECK_THROWS_AS(pool.ParallelFor(9, fail_inside), Error);
}

TEST_CASE("A stamp from the same clock tick as a scan is not trusted") {
  constexpr int64_t kSecond = 1'000'000'000;
  const Stamp fine{.changed_ns = 100 * kSecond + 1};
  CHECK_FALSE(fine.SettledAt(fine.changed_ns + kSecond / 100));
  CHECK(fine.SettledAt(fine.changed_ns + kSecond / 10));
  const Stamp coarse{.changed_ns = 100 * kSecond};
  CHECK_FALSE(coarse.SettledAt(102 * kSecond));
  CHECK(coarse.SettledAt(104 * kSecond));
}

}  // namespace
}  // namespace assetc::tool
