// What the published build can give to the next one: whole packs, and the stored bytes of single assets.
#pragma once

#include <assetc/archive.h>

#include <optional>
#include <span>
#include <string>

#include "base/file.h"
#include "base/flat_index.h"
#include "pack/manifest.h"
#include "pack/output_folder.h"

namespace assetc::tool {

using Place = format::WideLocation;

class OldBuild {
 public:
  // Holds nothing if the index is missing, damaged or of another version.
  explicit OldBuild(const OutputFolder& folder);

  // The pack of this name, if its file is as it was written. Else null.
  const PackInfo* IntactPack(const std::string& name) const;
  // Where one of those packs holds the asset's bytes.
  std::optional<Place> Find(const PackInfo& pack, const Manifest::Asset& asset) const;

 private:
  const OutputFolder& folder_;
  Mapping index_;
  std::span<const PackInfo> packs_;  // Sorted by name.
  std::span<const format::Location> locations_;
  std::span<const Place> wide_;
  FlatIndex by_content_;
};

}  // namespace assetc::tool
