// The quick way through a build under --watch: when edits change products' bytes and nothing about the graph,
// the last compilation is updated in place.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "build/pack_stage.h"

namespace assetc::tool {

class Refresher {
 public:
  // The compilation has been linked with no error, and `diagnostics` are what that reported.
  Refresher(Compilation& compilation, PackStage& stage, const Diagnostics& diagnostics);

  // Redoes these sources and those that read them, and tallies their jobs. False if that takes a whole build.
  // The compilation is then of no more use, though what ran is in the cache.
  bool Apply(const std::vector<uint32_t>& edited, PlatformReport& report);

 private:
  void NoteReads(uint32_t source);

  Compilation& compilation_;
  PackStage& stage_;
  std::vector<bool> entangled_;  // By source: other jobs' keys, or diagnostics, rest on more than its shape.
  std::unordered_map<uint32_t, std::vector<uint32_t>> readers_;
};

}  // namespace assetc::tool
