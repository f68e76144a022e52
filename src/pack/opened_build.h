// A published build read back into a manifest, and the source of that manifest's bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/flat_index.h"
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
  FlatIndex by_guid_;
  Manifest manifest_;
};

}  // namespace assetc::tool
