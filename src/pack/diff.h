// What differs between two builds. An asset is the same one in both if it has the same GUID.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "pack/opened_build.h"

namespace assetc::tool {

struct ChangedAsset {
  uint32_t old_asset = 0;
  uint32_t new_asset = 0;
  std::vector<std::string_view> aspects;  // Of: content, path, type, file, dependencies, aliases.
};

// Each list is sorted by path.
struct BuildDiff {
  std::vector<uint32_t> added;    // In the new build.
  std::vector<uint32_t> removed;  // In the old build.
  std::vector<ChangedAsset> changed;
  uint32_t unchanged = 0;
};

BuildDiff DiffBuilds(const OpenedBuild& old_build, const OpenedBuild& new_build);

}  // namespace assetc::tool
