// The stages in order: scan, plan, run, link, pack.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "build/report.h"
#include "build/workspace.h"

namespace assetc::tool {

struct BuildOptions {
  std::vector<std::string> platforms;  // None: generic.
  bool strict = false;
  bool explain = false;
  bool dry_run = false;
  uint64_t memory_budget = 0;  // 0: half of what the machine has.
};

// Publishes only if no platform has an error.
BuildReport Build(Workspace& workspace, const BuildOptions& options);

}  // namespace assetc::tool
