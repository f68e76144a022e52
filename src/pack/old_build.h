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

using Place = format::Place;

class OldBuild {
 public:
  // Holds nothing if a table is missing, damaged, of another version or of another build.
  OldBuild(const OutputFolder& folder, const std::string& seal_file);

  // If not, another assetc may have encoded it, and its bytes may differ from those of a clean build.
  bool IsSealed() const { return sealed_; }

  // The pack of this name, if its file is as it was written. Else null.
  const PackInfo* IntactPack(const std::string& name) const;
  // Where one of those packs, in a sealed build, holds the asset's bytes.
  std::optional<Place> Find(const PackInfo& pack, const Manifest::Asset& asset) const;

 private:
  const OutputFolder& folder_;
  Mapping table_;
  Mapping index_;
  std::span<const PackInfo> packs_;  // Sorted by name.
  FlatIndex by_content_;             // Its rows are the offsets of records in the table.
  bool sealed_ = false;
};

}  // namespace assetc::tool
