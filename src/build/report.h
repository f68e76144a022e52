// What a build has to say for itself.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "cache/shared_cache.h"

namespace assetc::tool {

struct JobCounts {
  uint64_t run = 0;
  uint64_t cached = 0;
  uint64_t failed = 0;
};

struct Explanation {
  std::string job;
  std::string reason;
};

struct PlatformReport {
  std::string name;
  std::string folder{};
  bool published = false;  // The folder holds this build.
  uint64_t assets = 0;
  uint64_t left_out = 0;  // Sources that no root needs, and their size.
  uint64_t left_out_bytes = 0;
  uint64_t bytes = 0;
  uint64_t packs = 0;
  uint64_t packs_written = 0;
  JobCounts jobs{};
  std::vector<Explanation> explanations{};
  Diagnostics diagnostics{};
};

struct BuildReport {
  std::vector<PlatformReport> platforms;
  Diagnostics diagnostics;  // Of all platforms, in order of file and line, each once.

  double seconds = 0;
  std::optional<SharedCounts> shared{};  // Set if there is a shared cache.

  bool Ok() const { return CountOf(diagnostics, Severity::kError) == 0; }
};

// Puts them in order of file and line, and drops repeats.
void SortDiagnostics(Diagnostics& diagnostics);

}  // namespace assetc::tool
