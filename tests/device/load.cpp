// Reads a build through the archive, on several threads, and through the manager, and compares each asset
// with its loose file. It runs in a folder that holds the build as "bäu" and the loose files as "løse".
#include <assetc/asset_manager.h>

#include <atomic>
#include <cstdio>
#include <thread>

namespace {

using assetc::AssetManager;
using assetc::Status;
using Bytes = std::vector<uint8_t>;

constexpr const char* kBuild = "b\xc3\xa4u";
constexpr const char* kLoose = "l\xc3\xb8se/";

std::atomic<int> failures{0};

void Check(bool condition, const char* what, std::string_view subject) {
  if (condition) return;
  std::printf("FAILED: %s %s\n", what, std::string(subject).c_str());
  ++failures;
}

// Calls check(entry, description, the loose file's bytes).
template <typename CheckAsset>
void ForEachAsset(const assetc::Archive& archive, CheckAsset check) {
  for (uint32_t index = 0; index < archive.Count(); ++index) {
    assetc::Entry entry;
    assetc::Description asset;
    Bytes expected;
    Check(archive.At(index, &entry) == Status::kOk && archive.Describe(entry, &asset) == Status::kOk &&
              AssetManager::ReadWholeFile(kLoose + std::string(asset.file), expected),
          "cannot list", asset.path);
    check(entry, asset, expected);
  }
}

void ReadThroughArchive(const assetc::Archive& archive) {
  ForEachAsset(archive, [&](assetc::Entry entry, const assetc::Description& asset, const Bytes& expected) {
    Bytes bytes(expected.size());
    Check(archive.Find(asset.path, &entry) == Status::kOk &&
              archive.Read(entry, bytes.data(), bytes.size()) == Status::kOk && bytes == expected,
          "the archive misreads", asset.path);
  });
}

void ReadThroughManager(const assetc::Archive& archive) {
  AssetManager manager;
  Check(manager.LoadAssetRoot(kBuild), "cannot mount", kBuild);
  ForEachAsset(archive,
               [&](const assetc::Entry& entry, const assetc::Description& asset, const Bytes& expected) {
                 const std::string type(asset.type);
                 AssetManager::RegisterLoader(type.c_str(), [](const char* path) {
                   auto bytes = std::make_unique<Bytes>();
                   return AssetManager::ReadWholeFile(path, *bytes) ? bytes.release() : nullptr;
                 });
                 char guid[37];
                 assetc::FormatGuid(entry.guid, guid);
                 const auto* bytes = static_cast<const Bytes*>(manager.LoadByGuidAndType(guid, type.c_str()));
                 Check(bytes != nullptr && *bytes == expected, "the manager misreads", asset.path);
               });
}

}  // namespace

int main() {
  assetc::Archive archive;
  Check(archive.Open("absent") == Status::kNotFound, "wrong status for", "an absent folder");
  Check(archive.Open(kBuild) == Status::kOk && archive.Count() > 0, "cannot open", kBuild);
  std::thread other([&] { ReadThroughArchive(archive); });
  ReadThroughArchive(archive);
  other.join();
  ReadThroughManager(archive);
  std::printf("%u assets, %d failures\n", archive.Count(), failures.load());
  return failures == 0 ? 0 : 1;
}
