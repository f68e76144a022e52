// A published build read back into a manifest, and the source of that manifest's bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/flat_index.h"
#include "base/thread_pool.h"
#include "pack/build_reader.h"
#include "pack/manifest.h"

namespace assetc::tool {

class OpenedBuild : public ContentSource {
 public:
  // Throws if the folder holds no build, a damaged table, or a patch.
  explicit OpenedBuild(const std::string& folder);

  // Its assets are sorted by path. Only the low half of each `content` is a hash: the high half tells stored
  // copies apart. Second paths and names are left to Asset.
  const Manifest& GetManifest() const { return manifest_; }
  const BuiltAsset& Asset(uint32_t asset) const { return assets_[asset]; }
  const Guid& Id() const { return reader_.Runtime().BuildId(); }
  std::vector<std::string> PackNames() const { return reader_.PackNames(); }
  // kNone if it is absent.
  uint32_t Find(const Guid& guid) const;

  void Read(uint32_t asset, const ByteSink& sink) override { reader_.Stream(assets_[asset], sink); }

 private:
  BuildReader reader_;
  std::vector<BuiltAsset> assets_;
  std::vector<Guid> guids_;  // Apart from the assets, so that look-ups touch little memory.
  FlatIndex by_guid_;
  Manifest manifest_;
};

// Two builds, opened side by side.
struct OpenedPair {
  OpenedPair(const std::string& old_folder, const std::string& new_folder, ThreadPool& pool);

  std::optional<OpenedBuild> before;
  std::optional<OpenedBuild> after;
};

}  // namespace assetc::tool
