// A game loop that shows a text asset, and shows it again whenever `assetc build --watch` publishes a new
// one.
#include <assetc/asset_manager.h>

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

namespace {

struct Sign {
  static constexpr const char* kAssetTypeName = "File";
  std::string text;
};

Sign* LoadSign(const uint8_t* bytes, size_t size) { return new Sign{{bytes, bytes + size}}; }

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: live_reload BUILD\n", stderr);
    return 2;
  }
  assetc::AssetManager::RegisterLoader(Sign::kAssetTypeName, nullptr, nullptr, LoadSign);
  assetc::AssetManager assets;
  if (!assets.LoadAssetRoot(argv[1])) return 1;

  // An AssetRef follows a reload by itself. A plain pointer to a changed asset would dangle.
  const assetc::AssetRef<Sign> sign("sign.txt", &assets);
  for (std::string shown;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    assets.Reload();
    if (!sign || sign->text == shown) continue;
    shown = sign->text;
    std::printf("The sign says: %s", shown.c_str());
    std::fflush(stdout);
  }
}
