#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>

#include "base/text.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

class DepsBox : public Sandbox {
 public:
  // Reference N is on line N + 1.
  void Data(const std::string& path, const Args& needs) const {
    std::string json = "[0";
    for (const std::string& need : needs) json += ",\n{\"$asset\": " + tool::JsonString(need) + "}";
    Write("assets/" + path, json + "]");
  }

  Outcome Deps(Args arguments) const {
    arguments.insert(arguments.begin(), "deps");
    return Assetc(arguments);
  }

  sdk::Value DepsJson(Args arguments) const {
    arguments.emplace_back("--json");
    return Deps(arguments).Json();
  }

  // A diamond, a cycle, and a file that nothing needs.
  void WriteTown() const {
    Write("assetc.toml", "roots = ['town.json']");
    Data("town.json", {"inn.json", "mill.json"});
    Data("inn.json", {"door.json", "town.json"});
    Data("mill.json", {"door.json"});
    Data("door.json", {"wood.bin"});
    Write("assets/wood.bin", std::string(2048, 'w'));
    Write("assets/spare.bin", "spare");
  }
};

Args Column(const sdk::Value& list, std::string_view key) {
  Args texts;
  for (const sdk::Value& item : list.Items()) texts.push_back(item[key].Text());
  return texts;
}

TEST_CASE("The tree shows each branch once, with sizes, and marks cycles") {
  const DepsBox box;
  box.WriteTown();
  const auto before = box.Tree("");
  const Outcome tree = box.Deps({"town"});
  CHECK(tree.code == 0);
  CHECK(tree.err.empty());
  CHECK(tree.out == R"(town.json  Data, 78 B
├─ inn.json  Data, 78 B
│  ├─ door.json  Data, 40 B
│  │  └─ wood.bin  File, 2.0 KiB
│  └─ town.json  Data, 78 B (cycle)
└─ mill.json  Data, 40 B
   └─ door.json  Data, 40 B (shown elsewhere)
5 assets, 2.2 KiB
)");
  CHECK(box.Deps({"assets/door.json", "--reverse", "--depth", "1"}).out == R"(door.json  Data, 40 B
├─ inn.json  Data, 78 B (more beyond --depth)  at line 2
└─ mill.json  Data, 40 B (more beyond --depth)  at line 2
3 assets, 158 B
)");
  CHECK(box.Tree("") == before);
}

TEST_CASE("The overview gives roots, counts, the heaviest subtrees, cycles, missing and unused") {
  const DepsBox box;
  box.WriteTown();
  box.Data("draft.json", {"gone.png"});
  const Outcome overview = box.Deps({});
  CHECK(overview.code == 0);
  for (const char* part :
       {"generic: 7 assets", "ships: 5 assets, 2.2 KiB", "roots: 1\n  town.json\n",
        "2.0 KiB  door.json (2 assets)", "cycles: 1\n  inn.json -> town.json -> inn.json\n",
        "missing: 1\n  assets/draft.json:2:", "unused: 2 sources"}) {
    CHECK_CONTAINS(overview.out, part);
  }
  const sdk::Value json = box.DepsJson({});
  CHECK(Int(json["counts"]["shipped"]) == 5);
  CHECK(Column(json["unused"], "file") == Args{"assets/draft.json", "assets/spare.bin"});
  CHECK(Column(json["missing"], "to") == Args{"gone.png"});
}

TEST_CASE("--why gives the shortest chain with its places, or the reason that there is none") {
  const DepsBox box;
  box.WriteTown();
  CHECK_CONTAINS(box.Deps({"wood", "--why"}).out, "      └─ wood.bin  File, 2.0 KiB  at assets/door.json:2:");
  CHECK(Column(box.DepsJson({"wood", "--why", "--root", "mill"})["assets"], "path") ==
        Args{"mill.json", "door.json", "wood.bin"});
  CHECK_CONTAINS(box.Deps({"mill", "--why", "--root", "mill"}).out, "\nmill.json is a root\n");
  CHECK(box.Deps({"spare", "--why"}).out == "spare.bin does not ship: no root leads to it\n");
  box.Remove("assetc.toml");
  CHECK(Column(box.DepsJson({"wood", "--why"})["assets"], "path") ==
        Args{"inn.json", "door.json", "wood.bin"});
  CHECK_CONTAINS(box.Deps({"wood", "--why"}).err, "there are no roots");
  CHECK(box.Deps({"--unused"}).out.empty());
}

TEST_CASE("A broken project gives what is known, its errors, and exit code 1") {
  const DepsBox box;
  box.WriteTown();
  box.Data("inn.json", {"door.json", "wod.bin"});
  box.Write("assets/mill.json", "{oops");
  const Outcome tree = box.Deps({"town"});
  CHECK(tree.code == 1);
  for (const char* part :
       {"wood.bin  File", "wod.bin  missing  at assets/inn.json:3:", "has errors", "1 missing"})
    CHECK_CONTAINS(tree.out, part);
  CHECK(tree.err == box.Assetc({"build"}).err);
  CHECK(Column(box.DepsJson({"wod.bin", "--reverse"})["assets"], "path") ==
        Args{"wod.bin", "inn.json", "town.json"});
  CHECK_CONTAINS(box.Deps({"mill", "--root", "door"}).err, "assets/mill.json:1:2: error:");

  box.Write("assetc.toml", "rots = []");
  CHECK(box.DepsJson({})["diagnostics"].Items().size() == 1);
}

TEST_CASE("--missing fails just when the build would") {
  const DepsBox box;
  box.WriteTown();
  CHECK(box.Deps({"--missing"}).code == 0);
  box.Data("draft.json", {"wod.bin"});
  box.Write("assets/wall.material",
            "material wall { technique { pass { texture_unit {\ntexture brick.png\n} } } }");
  box.Data("mill.json", {"wall.material"});
  Outcome outcome = box.Deps({"--missing"});
  CHECK(outcome.code == 0);
  CHECK_CONTAINS(outcome.out, "note: 'wod.bin' does not exist; did you mean 'wood.bin'?");
  CHECK_CONTAINS(outcome.out, "assets/wall.material:2:9: warning: no file is named 'brick.png'");
  CHECK(box.Deps({"--missing", "--strict"}).code == 1);
  CHECK(Column(box.DepsJson({"mill", "--missing"})["missing"], "to") == Args{"brick.png"});

  outcome = box.Deps({"--missing", "--root", "draft"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.out, "error: 'wod.bin' does not exist");
  CHECK(outcome.err.empty());
}

TEST_CASE("What an asset is made from is a source dependency, and is not unused") {
  const DepsBox box;
  box.Write("assetc.toml", "roots = ['sword.json']\nignore = ['hidden.json']");
  box.Write("assets/sword.json", R"({"$extends": "weapon.json"})");
  box.Write("assets/weapon.json", R"({"$extends": "hidden.json"})");
  box.Write("assets/hidden.json", "{}");
  box.Write("assets/spare.json", "{}");
  const sdk::Value inputs = box.DepsJson({"sword", "--kind", "source"})["assets"];
  CHECK(Column(inputs, "path") == Args{"sword.json", "weapon.json", "hidden.json"});
  CHECK(Column(inputs, "state") == Args{"ships", "left_out", "input"});
  CHECK(box.DepsJson({"sword"})["assets"].Items().size() == 1);
  CHECK(Column(box.DepsJson({"hidden.json", "--kind", "source", "--why"})["assets"], "path") ==
        Args{"sword.json", "hidden.json"});
  CHECK(box.Deps({"--unused"}).out == "       2 B  spare.json\n");
}

TEST_CASE("A script that a list only searched for a name is still unused") {
  const DepsBox box;
  box.Write("world.worldassets", "Material:wall");
  box.Write("assets/wall.material", "material wall\n{\n}");
  box.Write("assets/roof.material", "material roof\n{\n}");
  CHECK(Column(box.DepsJson({"--unused", "--root", "world.worldassets"})["unused"], "path") ==
        Args{"roof.material"});
  CHECK_CONTAINS(box.Deps({"world.worldassets", "--root", "world.worldassets", "--kind", "source"}).out,
                 "**/*.material  pattern");
}

TEST_CASE("deps runs no job, shows job dependencies, and learns what a build's jobs found") {
  const DepsBox box;
  box.Write("assetc.toml", "plugins = ['" ASSETC_PROBE "']\nroots = ['level.job']");
  box.Write("assets/level.job",
            "order bake.job light\nlate-ref sky.bin\nread notes.txt\nsource-wildcard Maps/*");
  box.Write("assets/bake.job", "job light\ntext lit");
  for (const char* path : {"sky.bin", "notes.txt", "Maps/a.bin"})
    box.Write(std::string("assets/") + path, "x");
  const auto paths = [&](const Args& query) { return Column(box.DepsJson(query)["assets"], "path"); };
  CHECK(paths({"level", "--kind", "job"}) == Args{"level.job", "bake.job [light]"});
  CHECK(paths({"bake", "--kind", "job", "--reverse"}) == Args{"bake.job", "bake.job [light]", "level.job"});
  CHECK(paths({"bake"}) == Args{"bake.job", "bake.job#light"});
  CHECK(paths({"level", "--kind", "source"}) == Args{"level.job", "Maps/*", "Maps/a.bin"});
  CHECK_CONTAINS(box.Deps({"level"}).out, "level.job  File, ~");
  CHECK_CONTAINS(box.Deps({"--unused"}).err, "2 jobs did not run yet");
  CHECK(box.Read("probe.log").find("start") == std::string::npos);

  box.Build();
  CHECK(paths({"level"}) == Args{"level.job", "sky.bin"});
  CHECK(paths({"level", "--kind", "source", "--depth", "1"}) == Args{"level.job", "Maps/*", "notes.txt"});
  const Outcome unused = box.Deps({"--unused"});
  CHECK(unused.out.empty());
  CHECK(unused.err.empty());

  box.Write("assets/level.job", "order bake.job shade");
  CHECK(Column(box.DepsJson({"--kind", "job", "--missing"})["missing"], "to") == Args{"bake.job [shade]"});
}

TEST_CASE("A query changes nothing that the next build does or says") {
  const DepsBox box;
  box.WriteTown();
  box.Build();
  box.Data("door.json", {"wood.bin", "spare.bin"});
  CHECK_CONTAINS(box.Deps({"door"}).out, "spare.bin");
  CHECK_CONTAINS(box.Assetc({"build", "--dry-run"}).out, "would run door.json: the source changed");
  CHECK(Int(box.Build()["jobs"]["run"]) == 1);
  box.Deps({"--unused", "--root", "door", "-p", "mcu"});
  CHECK(Int(box.Build()["jobs"]["run"]) == 0);
}

TEST_CASE("A cache that cannot be opened does not stop a query, which leaves no temporary file") {
  const DepsBox box;
  box.WriteTown();
  box.Write(".assetc/assetc-cache/lock/in-the-way", "");
  box.Write("temp/kept", "");
  const Outcome outcome = box.Assetc({"deps", "door"}, {"TMPDIR=" + box.Path("temp")});
  CHECK(outcome.code == 0);
  CHECK_CONTAINS(outcome.out, "wood.bin");
  CHECK(box.Run({"ls", "temp"}).out == "kept\n");
}

TEST_CASE("Wrong calls of deps exit with 2, and an unknown asset gets a suggestion") {
  const DepsBox box;
  box.WriteTown();
  for (const Args& call : {Args{"--why"}, Args{"--reverse"}, Args{"town", "--why", "--reverse"},
                           Args{"--json", "--dot"}, Args{"town", "--unused"}, Args{"--kind", "other"},
                           Args{"--depth", "x"}, Args{"-p", "toaster"}, Args{"--project", "absent"}}) {
    CAPTURE(call);
    CHECK(box.Deps(call).code == 2);
  }
  const Outcome outcome = box.Deps({"twon.json"});
  CHECK(outcome.code == 1);
  CHECK(outcome.out.empty());
  CHECK_CONTAINS(outcome.err, "there is no asset 'twon.json'; did you mean 'town.json'?");
}

TEST_CASE("Names stay text on a terminal, and in JSON, DOT and Mermaid") {
  const DepsBox box;
  const Args names = {"a\"];x[label=\"b.bin", "<b>&amp;`$$x$$`.bin", "line\nbreak\x1b[31m.bin",
                      "direction TB \u00e9\u00b6.bin"};
  for (const std::string& name : names) box.Write("assets/" + name, "x");
  box.Data("top.json", names);
  CHECK(Column(box.DepsJson({"top"})["edges"], "to") == names);
  CHECK_CONTAINS(box.Deps({"top"}).out, "line\\x0abreak\\x1b[31m.bin  File");

  const std::string mermaid = box.Deps({"top", "--mermaid"}).out;
  CHECK_CONTAINS(mermaid, "n1[\"a#34;#93;#59;x#91;label#61;#34;b.bin<br>File, 1 B\"]\n");
  CHECK_CONTAINS(mermaid, "n2[\"#60;b#62;#38;amp#59;#96;#36;#36;x#36;#36;#96;#46;bin<br>");
  CHECK_CONTAINS(mermaid, "n4[\"direction#32;TB#32;\u00e9#182;#46;bin<br>");

  box.Write("graph.dot", box.Deps({"top", "--dot"}).out);
  const sdk::Value drawn = box.Run({"dot", "-Tjson", "graph.dot"}).Json();
  REQUIRE(drawn["objects"].Items().size() == names.size() + 1);
  CHECK(drawn["edges"].Items().size() == names.size());
  for (size_t i = 0; i < names.size(); ++i)
    CHECK(std::ranges::count(Column(drawn["objects"].Items()[i + 1]["_ldraw_"], "text"),
                             tool::Printable(names[i])) == 1);
}

TEST_CASE("A long chain of diamonds that all use one asset needs no stack, and gives linear output") {
  constexpr size_t kLength = 3000;
  const DepsBox box;
  const auto link = [&](size_t i) { return i < kLength ? fmt::format("c{}.json", i) : "end.json"; };
  for (size_t i = 0; i < kLength; ++i) box.Data(link(i), {link(i + 1), link(i + 2), "c0.json", "common.bin"});
  box.Data("end.json", {});
  box.Write("assets/common.bin", "x");
  for (const Args& query : {Args{}, Args{"c0"}, Args{"end", "--why"}, Args{"common", "--reverse"},
                            Args{"c0", "--json"}, Args{"--dot"}}) {
    Args command = {"sh", "-c", "ulimit -s 512 && exec \"$@\"", "sh", AssetcBinary(), "deps"};
    command.insert(command.end(), query.begin(), query.end());
    const Outcome outcome = box.Run(command);
    CAPTURE(query, outcome.err);
    CHECK(outcome.code == 0);
    CHECK(outcome.out.size() < kLength * 700);
    if (query == Args{"c0", "--json"}) CHECK(outcome.Json()["edges"].Items().size() == 4 * kLength - 2);
    if (query == Args{"c0"}) CHECK_CONTAINS(outcome.out, "─ end.json");
  }
}

using RandomGraph = std::vector<std::set<size_t>>;

// From vertices 0 and 1, without going through `removed`.
std::map<size_t, size_t> DistancesIn(const RandomGraph& graph, size_t removed) {
  std::map<size_t, size_t> distances;
  std::set<size_t> level = {0, 1};
  for (size_t distance = 0; !level.empty(); ++distance) {
    for (const size_t vertex : std::exchange(level, {})) {
      if (vertex != removed && distances.emplace(vertex, distance).second)
        level.insert(graph[vertex].begin(), graph[vertex].end());
    }
  }
  return distances;
}

TEST_CASE("On random graphs the queries agree with brute force") {
  constexpr size_t kVertices = 14;
  const unsigned seed = GENERATE(1U, 2U, 3U, 4U, 5U, 6U, 7U, 8U, 9U, 10U, 11U, 12U, 13U, 14U, 15U, 16U);
  CAPTURE(seed);
  std::mt19937 random(seed);
  const DepsBox box;
  box.Write("assetc.toml", "roots = ['0', '1']");
  RandomGraph graph(kVertices);
  for (size_t vertex = 0; vertex < kVertices; ++vertex) {
    for (size_t count = 1 + random() % 2; count > 0; --count) graph[vertex].insert(random() % kVertices);
    graph[vertex].erase(vertex);
    Args needs;
    for (const size_t target : graph[vertex]) needs.push_back(fmt::format("{}.json", target));
    box.Data(fmt::format("{}.json", vertex), needs);
  }
  const std::map<size_t, size_t> distances = DistancesIn(graph, kVertices);
  const sdk::Value overview = box.DepsJson({});
  CHECK(overview["unused"].Items().size() == kVertices - distances.size());
  CHECK(overview["heaviest"].Items().size() == std::min<size_t>(10, distances.size()));
  for (const sdk::Value& heavy : overview["heaviest"].Items()) {
    const size_t without = DistancesIn(graph, std::stoul(heavy["path"].Text())).size();
    CHECK(static_cast<size_t>(Int(heavy["assets"])) == distances.size() - without);
  }
  const sdk::Value chains = box.DepsJson({"*", "--why"});
  std::map<size_t, size_t> depths;
  for (const sdk::Value& asset : chains["assets"].Items())
    depths[std::stoul(asset["path"].Text())] = static_cast<size_t>(Int(asset["depth"]));
  CHECK(depths == distances);

  size_t edges = 0;
  for (const auto& [vertex, distance] : distances) edges += graph[vertex].size();
  CHECK(static_cast<size_t>(std::ranges::count(box.Deps({"{0,1}.json"}).out, '\n')) == 2 + edges + 1);
}

TEST_CASE("A report is reproducible, and replaces only an earlier report") {
  const DepsBox box;
  box.WriteTown();
  box.Build();
  box.Write("mine.html", "<!doctype html>mine");
  for (const char* path : {"mine.html", "assets", "build/generic/report.html"})
    CHECK(box.Assetc({"report", "build/generic", "-o", path}).code == 1);
  CHECK(box.Read("mine.html") == "<!doctype html>mine");
  CHECK(box.Assetc({"report", "build/generic", "-o", "out/report.html", "--title", "Old"}).code == 0);
  CHECK(box.Assetc({"report", "build/generic/", "-o", "out/report.html"}).code == 0);
  CHECK(box.Read("out/report.html") == box.Assetc({"report", box.Path("build/generic")}).out);
  CHECK_CONTAINS(box.Assetc({"report", "build", "-o", "other.html"}).err, "did you mean 'build/generic'?");
  CHECK_FALSE(box.Exists("other.html"));
}

}  // namespace
}  // namespace assetc::test
