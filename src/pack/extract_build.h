// Writes the assets of a build or patch as loose files.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "pack/build_reader.h"

namespace assetc::tool {

inline constexpr char kGuidTableFile[] = "guid_table.json";

struct ExtractRequest {
  std::string folder;
  bool by_guid =
      false;  // Names each file by its GUID, and adds the table that AssetManager's editor mode reads.
  bool force = false;  // Replaces files that an extraction did not write, or that were edited since.
  std::function<void()> before_writing{};  // Called when the folder exists and nothing has been refused.
};

struct Extraction {
  uint64_t assets = 0;
  uint64_t bytes = 0;
  std::vector<std::string> faults;  // One for each asset that could not be read. The others are written.
};

// Throws before it writes any file if one would leave the folder or replace somebody's work.
Extraction ExtractBuild(const BuildReader& build, const ExtractRequest& request, ThreadPool& pool);

}  // namespace assetc::tool
