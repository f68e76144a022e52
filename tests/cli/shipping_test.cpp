#include <fmt/core.h>

#include <map>
#include <random>
#include <set>
#include <string>

#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

using PathSet = std::set<std::string>;

std::string Needing(const Args& paths, std::string_view label = "") {
  std::string json = fmt::format(R"({{"label": "{}", "needs": [0)", label);
  for (const std::string& path : paths) json += fmt::format(R"(, {{"$asset": "{}"}})", path);
  return json + "]}";
}

std::string Incompressible(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

// Two levels that share a texture, and a file that nothing needs.
class Levels : public Sandbox {
 public:
  Levels() {
    Write("assets/Scenes/forest.scene", Needing({"Art/oak.bin", "Art/sky.bin"}, "forest"));
    Write("assets/Scenes/desert.scene", Needing({"Art/dune.bin", "Art/sky.bin"}, "desert"));
    unsigned seed = 0;
    for (const char* name : {"oak", "dune", "sky", "spare"})
      Write(fmt::format("assets/Art/{}.bin", name), Incompressible(10'000, ++seed));
  }

  // Builds, and gives each shipped path the first word of its pack's name.
  std::map<std::string, std::string> Groups(const Args& arguments = {}) const {
    Build(arguments);
    const sdk::Value listing = Assetc({"ls", "build/generic", "--json"}).Json();
    std::map<std::string, std::string> groups;
    for (const sdk::Value& asset : listing.Items())
      groups[asset["path"].Text()] = asset["pack"].Text().substr(0, asset["pack"].Text().find('-'));
    return groups;
  }

  PathSet Shipped(const Args& arguments = {}) const {
    PathSet paths;
    for (const auto& [path, group] : Groups(arguments)) paths.insert(path);
    return paths;
  }
};

const PathSet kForest = {"Scenes/forest.scene", "Art/oak.bin", "Art/sky.bin"};
const PathSet kBothLevels = {"Scenes/forest.scene", "Scenes/desert.scene", "Art/oak.bin", "Art/dune.bin",
                             "Art/sky.bin"};

PathSet Plus(PathSet paths, const PathSet& more) {
  paths.insert(more.begin(), more.end());
  return paths;
}

TEST_CASE("A root may be a path, a name, a GUID, a glob or a folder, as people type them") {
  const Levels box;
  box.Write("assets/Scenes/forest.scene.assetinfo", R"({"guid": "7a963cfa-e272-4073-82f6-d2b88ec4049a"})");
  for (const std::string& root :
       Args{"Scenes/forest.scene", "Scenes/forest", "scenes\\FOREST.scene", " Scenes/forest.scene ",
            "Scenes/f*", "7A963CFA-e272-4073-82f6-d2b88ec4049a", "assets/Scenes/forest.scene",
            "./assets/Scenes/forest.scene", box.Path("assets/Scenes/forest.scene")}) {
    CAPTURE(root);
    box.Remove("assetc.toml");
    CHECK(box.Shipped({"--root", root}) == kForest);
    box.Write("assetc.toml", "roots = ['" + root + "']");
    CHECK(box.Shipped() == kForest);
  }
  for (const char* root : {"Scenes/*.scene", "**/*.scene", "Scenes\\*", "Scenes", "Scenes/", "assets/Scenes/",
                           "Scenes/{forest,desert}.scene"}) {
    CAPTURE(root);
    CHECK(box.Shipped({"--root", root}) == kBothLevels);
  }
  CHECK(box.Shipped({"--root", "Scenes/forest", "--root", "Art/spare"}) == Plus(kForest, {"Art/spare.bin"}));
  CHECK(box.Shipped({"--root", "assets"}) == Plus(kBothLevels, {"Art/spare.bin"}));
}

TEST_CASE("A final slash tells a folder from an asset of the same name") {
  const Levels box;
  box.Write("assets/Scenes.json", "{}");
  CHECK(box.Shipped({"--root", "Scenes"}) == PathSet{"Scenes.json"});
  CHECK(box.Shipped({"--root", "Scenes/"}) == kBothLevels);
  CHECK(box.Shipped({"--root", "assets/Scenes"}) == kBothLevels);
}

TEST_CASE("Only the closure is checked, and the summary says how much was left out") {
  const Levels box;
  box.Write("assets/draft.json", "{oops");
  const Outcome outcome = box.Assetc({"build", "--root", "Scenes/*"});
  CHECK(outcome.code == 0);
  CHECK(outcome.err.empty());
  CHECK_CONTAINS(outcome.out, "2 unused sources of 9.8 KiB left out");
  const sdk::Value platform = box.Build({"--root", "Scenes/*"})["platforms"].Items().at(0);
  CHECK(Int(platform["left_out"]) == 2);
  CHECK(Int(platform["left_out_bytes"]) == 10'005);
  CHECK(box.Assetc({"build"}).code == 1);
}

TEST_CASE("What ships follows each edit of the references") {
  const Levels box;
  box.Write("assetc.toml", "roots = ['Scenes/forest.scene']");
  CHECK(box.Shipped() == kForest);
  box.Write("assets/Scenes/forest.scene", Needing({"Art/oak.bin", "./desert.scene"}));
  box.Write("assets/Scenes/desert.scene", Needing({"Art/dune.bin", "Art/sky.bin", "./forest.scene"}));
  CHECK(box.Shipped() == kBothLevels);
  box.Write("assets/Scenes/forest.scene", "{}");
  CHECK(box.Shipped() == PathSet{"Scenes/forest.scene"});
}

TEST_CASE("A root that names nothing is an error with its place and a suggestion") {
  const Levels box;
  box.Write("assetc.toml", "roots = [\n  'Scenes/forrest.scene',\n  'Caves/*']");
  const Outcome outcome = box.Assetc({"build"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.err,
                 "assetc.toml:2:3: error: the root 'Scenes/forrest.scene' matches no asset; did you mean "
                 "'Scenes/forest.scene'?");
  CHECK_CONTAINS(outcome.err, "assetc.toml:3:3: error: the root 'Caves/*' matches no asset");
  CHECK_CONTAINS(box.Assetc({"build", "--root", "*.scene"}).err, "did you mean '**/*.scene'?");
  CHECK_CONTAINS(box.Assetc({"build", "--root", "assets/Scenes/*"}).err, "did you mean 'Scenes/*'?");
  CHECK(box.Assetc({"build", "--root", ""}).code == 1);
  CHECK_FALSE(box.Exists("build/generic"));
}

TEST_CASE("A list in the sources ships with what it names, and one outside them does not") {
  const Levels box;
  const std::string list = "\xef\xbb\xbf# The demo\r\nscenes\\Forest.scene \r\n\r\nArt/sp*\r\n";
  const PathSet named = Plus(kForest, {"Art/spare.bin"});
  box.Write("assets/demo.assetlist", list);
  box.Write("lists/trial.assetlist", list);
  CHECK(box.Shipped({"--root", "demo.assetlist"}) == Plus(named, {"demo.assetlist"}));
  CHECK(box.Shipped({"--root", "lists/trial.assetlist"}) == named);
  box.Write("assetc.toml", "roots = ['Lists\\Trial.assetlist']");
  CHECK(box.Shipped() == named);

  box.Write("lists/trial.assetlist", "Scenes/forest\n");
  CHECK(box.Shipped() == kForest);
  box.Write("lists/trial.assetlist", "Scenes/forest\nScenes/dessert.scene\n");
  const Outcome outcome = box.Assetc({"build"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.err,
                 "lists/trial.assetlist:2:1: error: 'Scenes/dessert.scene' does not exist; did you mean");
}

TEST_CASE("Lists with one file name are not taken for each other") {
  const Levels box;
  box.Write("assets/level.assetlist", "Art/spare.bin");
  box.Write("a/level.assetlist", "Scenes/forest");
  box.Write("b/level.assetlist", "Scenes/desert");
  CHECK(box.Shipped({"--root", "a/level.assetlist"}) == kForest);
  CHECK(box.Shipped({"--root", "a/level.assetlist", "--root", "b/level.assetlist", "--root",
                     "a/level.assetlist"}) == kBothLevels);

  box.Write("level.assetlist", "Scenes/forest");
  CHECK(box.Shipped({"--root", "./level.assetlist"}) == kForest);
  CHECK(box.Shipped({"--root", "assets/level.assetlist"}) == PathSet{"level.assetlist", "Art/spare.bin"});
  const Outcome outcome = box.Assetc({"build", "--root", "level.assetlist"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.err, "write './level.assetlist' or 'assets/level.assetlist'");
}

TEST_CASE("Multiverse's lists name definitions, primary files and materials") {
  const Sandbox box;
  box.Write("well.assetlist", "well_Mesh\n");
  box.Write("world.worldassets", "Mesh:well.mesh\nMesh:well.mesh\nTexture:old_sign.png\n");
  for (const std::string root : {"well.assetlist", "world.worldassets"}) {
    box.Build({SourcePath("examples/village"), "--root", root, "-o", "out", "--cache", "cache", "--strict"});
    const std::string listing = box.Assetc({"ls", "out/generic"}).out;
    for (const char* path : {"well_Mesh.asset", "well.mesh", "well.material", "stone.png"})
      CHECK_CONTAINS(listing, path);
    CHECK((listing.find("old_sign") != std::string::npos) == (root == "world.worldassets"));
    CHECK(listing.find("barrel") == std::string::npos);
  }
}

TEST_CASE("ship = false keeps an input out, and is an error where the device would need it") {
  const Levels box;
  box.Write("assetc.toml", "[[rules]]\nmatch = ['Bases/', 'spare.bin']\nship = false");
  box.Write("assets/Bases/level.json", R"({"tree": {"$asset": "Art/oak.bin"}})");
  box.Write("assets/glade.json", R"({"$extends": "Bases/level.json"})");
  CHECK(box.Shipped() == Plus(kBothLevels, {"glade.json"}));
  CHECK(box.Shipped({"--root", "glade"}) == PathSet{"glade.json", "Art/oak.bin"});
  CHECK(box.Shipped({"--root", "Art/s*", "--strict"}) == PathSet{"Art/sky.bin"});
  CHECK_CONTAINS(box.Assetc({"build", "--root", "Bases/level"}).err,
                 "warning: the root 'Bases/level' has ship = false");

  box.Write("assets/glade.json", Needing({"Art/spare.bin"}));
  const Outcome outcome = box.Assetc({"build"});
  CHECK(outcome.code == 1);
  CHECK_CONTAINS(outcome.err, "error: 'Art/spare.bin' is needed on the device, but it has ship = false");
}

TEST_CASE("Lists with ship = false still name roots, by a glob or through each other") {
  const Levels box;
  box.Write("assetc.toml", "[[rules]]\nmatch = '*.assetlist'\nship = false");
  box.Write("assets/all.assetlist", "Lists/forest.assetlist\nScenes/desert");
  box.Write("assets/Lists/forest.assetlist", "Scenes/forest\nall.assetlist");
  for (const char* root : {"all.assetlist", "Lists/*"})
    CHECK(box.Shipped({"--root", root, "--strict"}) == kBothLevels);
}

TEST_CASE("Each pack group holds its closure, and what several need is stored once") {
  const Levels box;
  box.Write("assets/Scenes/forest.scene", Needing({"Art/oak.bin", "Art/sky.bin", "Scenes/desert.scene"}));
  std::string desert = "Scenes/desert.scene";
  SECTION("named directly") {}
  SECTION("named by a list outside the sources") { box.Write(desert = "desert.assetlist", "Scenes/desert"); }
  box.Write("assetc.toml",
            "[[packs]]\nname = 'forest'\nroots = ['Scenes/forest']\n[[packs]]\nname = 'desert'\nroots = ['" +
                desert + "']");
  const std::map<std::string, std::string> expected = {
      {"Scenes/forest.scene", "forest"}, {"Art/oak.bin", "forest"}, {"Scenes/desert.scene", "desert"},
      {"Art/dune.bin", "desert"},        {"Art/sky.bin", "shared"}, {"Art/spare.bin", "main"}};
  CHECK(box.Groups({"--strict"}) == expected);
  size_t copies = 0;
  for (const auto& [name, bytes] : box.Tree("build/generic"))
    copies += bytes.find(box.Read("assets/Art/sky.bin")) != std::string::npos ? 1U : 0U;
  CHECK(copies == 1);
  CHECK(box.Assetc({"verify", "build/generic"}).code == 0);
}

TEST_CASE("Identical files in two groups are stored once") {
  const Levels box;
  box.Write("assets/Art/dune.bin", box.Read("assets/Art/oak.bin"));
  box.Write("assetc.toml",
            "[[packs]]\nname = 'forest'\nroots = ['Scenes/forest']\n[[packs]]\nname = 'desert'\nroots = "
            "['Scenes/desert']");
  CHECK(Int(box.Build()["platforms"].Items().at(0)["bytes"]) < 35'000);
  CHECK(box.Assetc({"cat", "build/generic", "Art/dune.bin"}).out == box.Read("assets/Art/oak.bin"));
}

TEST_CASE("A .dpack groups its assets, whether or not it ships itself") {
  const Levels box;
  box.Write("assets/Scenes/forest.scene.data", R"({"guid": "7a963cfa-e272-4073-82f6-d2b88ec4049a"})");
  box.Write("assets/Packs/woods.dpack",
            R"({"type": "AssetPack", "assets": [{"guid": "7a963cfa-e272-4073-82f6-d2b88ec4049a"}]})");
  for (const Args& arguments : {Args{}, Args{"--root", "Scenes"}}) {
    auto groups = box.Groups(arguments);
    for (const std::string& path : kForest) CHECK(groups[path] == "woods");
    CHECK(groups["Art/dune.bin"] == "main");
  }
  CHECK(box.Shipped({"--root", "Packs/woods.dpack"}) == Plus(kForest, {"Packs/woods.dpack"}));
}

TEST_CASE("A pack adds nothing to what ships, and its mistakes are reported") {
  const Levels box;
  const std::string config = "roots = ['Scenes/forest']\n[[packs]]\nname = 'level'\nroots = ";
  box.Write("assetc.toml", config + "['Scenes/desert']");
  CHECK(box.Shipped() == kForest);
  CHECK_CONTAINS(box.Assetc({"build"}).err,
                 "assetc.toml:4:10: warning: 'Scenes/desert' is in the pack 'level' but does not ship");
  CHECK(box.Assetc({"build", "--root", "Art/oak", "--strict"}).code == 0);

  box.Write("assetc.toml", config + "['level.assetlist']");
  box.Write("assets/level.assetlist", "Scenes/forest\n");
  CHECK(box.Groups({"--strict"}).at("Art/oak.bin") == "level");
  box.Write("assets/level.assetlist", "Scenes/forest\nArt/oka.bin\n");
  CHECK_CONTAINS(box.Assetc({"build"}).err, "level.assetlist:2:1: warning: 'Art/oka.bin' does not exist");
  box.Write("assetc.toml", config + "['Scenes/cave']");
  CHECK(box.Assetc({"build"}).code == 1);
}

TEST_CASE("A budget counts every byte of the output, and going over it lists the largest assets") {
  const Levels box;
  box.Write("assets/Art/movie.bin", Incompressible(300'000, 9));
  box.Build();
  const auto before = box.Tree("build/generic");
  size_t total = 0;
  for (const auto& [name, bytes] : before) total += bytes.size();
  box.Write("assetc.toml", fmt::format("[platforms.generic]\nbudget = '{} B'", total));
  CHECK(box.Assetc({"build"}).code == 0);

  box.Write("assetc.toml", fmt::format("[platforms.generic]\nbudget = '{} B'", total - 1));
  for (int run = 0; run < 2; ++run) {
    const Outcome outcome = box.Assetc({"build"});
    CHECK(outcome.code == 1);
    CHECK_CONTAINS(outcome.err, "assetc.toml:2:10: error: the build for 'generic'");
    CHECK_CONTAINS(outcome.err, "1 B over its budget");
    CHECK_CONTAINS(outcome.err, "largest assets are:\n  |  293.0 KiB  Art/movie.bin\n");
  }
  box.Write("assets/Art/more.bin", "more");
  CHECK(box.Assetc({"build"}).code == 1);
  CHECK(box.Tree("build/generic") == before);
  const Outcome both = box.Assetc({"build", "-p", "generic", "-p", "desktop"});
  CHECK(both.code == 1);
  CHECK_CONTAINS(both.out, "build/generic: not updated\n");
  CHECK(box.Exists("build/desktop/asset_table.bin"));
  CHECK(box.Assetc({"build", "-p", "desktop"}).code == 0);
  CHECK(box.Shipped({"--root", "Scenes/forest"}) == kForest);
}

}  // namespace
}  // namespace assetc::test
