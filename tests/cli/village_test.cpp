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

}  // namespace
}  // namespace assetc::test
