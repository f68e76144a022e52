// Decodes data assets into a struct with msgpack-c, and follows a reference from one to the next.
#include <assetc/asset_manager.h>

#include <cstdio>
#include <msgpack.hpp>
#include <string>
#include <vector>

namespace {

struct Weapon {
  static constexpr const char* kAssetTypeName = "Weapon";  // The "type" in the JSON.

  std::string name;
  int damage = 0;
  float weight = 0;
  std::vector<std::string> tags;
  std::string upgrade;  // A reference compiles to a GUID.

  // A key that the asset lacks keeps its default, and one that is not named here is ignored.
  MSGPACK_DEFINE_MAP(name, damage, weight, tags, upgrade)
};

Weapon* DecodeWeapon(const uint8_t* data, size_t size) {
  try {
    return new Weapon(msgpack::unpack(reinterpret_cast<const char*>(data), size)->as<Weapon>());
  } catch (const std::exception&) {
    return nullptr;  // The manager logs which asset it was.
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: struct_example BUILD\n", stderr);
    return 2;
  }
  assetc::AssetManager::RegisterLoader(Weapon::kAssetTypeName, nullptr, nullptr, DecodeWeapon);
  assetc::AssetManager assets;
  if (!assets.LoadAssetRoot(argv[1])) return 1;

  const Weapon* sword = assets.Load<Weapon>("Items/sword");
  if (sword == nullptr) return 1;
  const assetc::AssetRef<Weapon> upgrade(sword->upgrade, &assets);
  if (!upgrade) return 1;
  for (const Weapon* weapon : {sword, static_cast<const Weapon*>(upgrade.Get())}) {
    std::printf("%s: damage %d, weight %.1f, %zu tags\n", weapon->name.c_str(), weapon->damage,
                static_cast<double>(weapon->weight), weapon->tags.size());
  }
  return 0;
}
