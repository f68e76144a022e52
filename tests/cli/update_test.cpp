// assetc diff and assetc patch, on real builds.
#include <algorithm>
#include <random>

#include "base/hash.h"
#include "support/catch.h"
#include "support/sandbox.h"

namespace assetc::test {
namespace {

void BuildTwoVersions(const Sandbox& box) {
  box.Write("game/assets/same.txt", "same");
  box.Write("game/assets/gone.txt", "gone");
  box.Write("game/assets/grown.txt", "small");
  box.Build({"game", "-o", "old"});
  box.Remove("game/assets/gone.txt");
  box.Write("game/assets/grown.txt", "much larger");
  box.Write("game/assets/fresh.txt", "brand new");
  box.Build({"game", "-o", "new"});
}

TEST_CASE("diff lists what was added, removed and changed, with sizes") {
  const Sandbox box;
  BuildTwoVersions(box);
  const Outcome text = box.Assetc({"diff", "old/generic", "new/generic"});
  CHECK(text.code == 0);
  CHECK(text.out ==
        "added    fresh.txt  9 B\n"
        "removed  gone.txt  4 B\n"
        "changed  grown.txt  5 B -> 11 B  (content)\n"
        "1 added, 1 removed, 1 changed, 1 unchanged; +11 B\n");

  const sdk::Value json = box.Assetc({"diff", "old/generic", "new/generic", "--json"}).Json();
  CHECK(json["added"].Items().at(0)["path"].Text() == "fresh.txt");
  CHECK(Int(json["removed"].Items().at(0)["size"]) == 4);
  const sdk::Value& changed = json["changed"].Items().at(0);
  CHECK(Int(changed["old"]["size"]) == 5);
  CHECK(Int(changed["size"]) == 11);
  CHECK(changed["changes"].Items().at(0).Text() == "content");
  CHECK(Int(json["unchanged"]) == 1);
}

TEST_CASE("patch takes two whole builds, and never replaces one") {
  const Sandbox box;
  BuildTwoVersions(box);
  REQUIRE(box.Assetc({"patch", "old/generic", "new/generic", "-o", "patch"}).code == 0);
  CHECK(box.Assetc({"patch", "old/generic", "new/generic", "-o", "patch"}).code == 0);
  CHECK(box.Assetc({"verify", "patch"}).code == 0);
  CHECK_CONTAINS(box.Assetc({"patch", "patch", "new/generic", "-o", "other"}).err, "is a patch");
  CHECK_CONTAINS(box.Assetc({"diff", "old", "new"}).err, "asset_table.bin");

  const auto release = box.Tree("old");
  const Outcome outcome = box.Assetc({"patch", "old/generic", "new/generic", "-o", "old/generic"});
  CHECK(outcome.code == 2);
  CHECK_CONTAINS(outcome.err, "holds a whole build");
  CHECK_CONTAINS(box.Assetc({"patch", "old/generic", "new/generic", "-o", "old/generic/patch"}).err,
                 "is inside the build");
  CHECK((box.Tree("old") == release));
}

TEST_CASE("patch refuses builds of two platforms, unless it is told that this is meant") {
  const Sandbox box;
  BuildTwoVersions(box);
  box.Build({"game", "-o", "new", "-p", "desktop"});
  CHECK_CONTAINS(box.Assetc({"verify", "new/desktop"}).out, " for desktop: 3 assets");
  const Outcome outcome = box.Assetc({"patch", "old/generic", "new/desktop", "-o", "patch"});
  CHECK(outcome.code == 2);
  CHECK_CONTAINS(outcome.err, "platform 'generic' and 'new/desktop' for 'desktop'");
  CHECK_FALSE(box.Exists("patch"));
  CHECK(box.Assetc({"patch", "old/generic", "new/desktop", "-o", "patch", "--across-platforms"}).code == 0);
  CHECK_CONTAINS(box.Assetc({"verify", "patch"}).out, " for desktop: 2 assets");
}

TEST_CASE(
    "among 1,000 incompressible assets of 100 KB, growing one changes one pack and gives a small patch") {
  const Sandbox box;
  std::mt19937_64 random(1);
  std::string noise;
  while (noise.size() < 101'000) noise += tool::BytesOf(random());
  for (size_t i = 0; i < 1000; ++i)
    box.Write("game/assets/" + std::to_string(i) + ".bin", noise.substr(i, 100'000));
  box.Build({"game", "-o", "old"});
  box.Write("game/assets/500.bin", noise);
  box.Build({"game", "-o", "new"});

  const Outcome differing = box.Run({"diff", "--brief", "old/generic", "new/generic"});
  CAPTURE(differing.out);
  CHECK(std::ranges::count(differing.out, '\n') == 3);  // The two tables and one pack.

  REQUIRE(box.Assetc({"patch", "old/generic", "new/generic", "-o", "patch"}).code == 0);
  size_t size = 0;
  for (const auto& [name, bytes] : box.Tree("patch")) size += bytes.size();
  CHECK(size < 110'000);
  CHECK((box.Assetc({"cat", "patch", "500.bin"}).out == noise));
}

}  // namespace
}  // namespace assetc::test
