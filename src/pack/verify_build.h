// Checks a build or patch in full: every byte of every file, and that the runtime finds and decodes each
// asset.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "pack/build_reader.h"

namespace assetc::tool {

struct Verdict {
  std::vector<std::string> faults;  // Files first, then assets by path.
  uint64_t assets = 0;
  uint64_t bytes = 0;  // Decoded.
};

Verdict VerifyBuild(const BuildReader& build, ThreadPool& pool);

}  // namespace assetc::tool
