// One platform, from its sources to a linked graph: the stages plan, run and link.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "build/report.h"
#include "build/run.h"
#include "graph/faults.h"

namespace assetc::tool {

class Compilation {
 public:
  // Plans, and resolves what the plans declare. `world` and `calls` must outlive it.
  Compilation(const World& world, Calls& calls, Ledger& ledger, RunOptions options);

  // Runs what the closure needs, until that stops growing.
  void Run();
  // Adds the messages of all that was needed, and the faults of the graph.
  void Link();
  // Adds the references of the closure that would fail on the device.
  void CheckReferences();
  void AddMessages(uint32_t source, const Record& record);

  // Counts and explains one job, if it was needed.
  void Tally(uint32_t job, PlatformReport& report) const;

  Diagnostics diagnostics;
  const World& world;
  Calls& calls;
  Ledger& ledger;
  Plans plans;
  Catalog catalog;
  Graph graph;
  Closure closure;
  JobRunner runner;
  // From Link.
  PackGroups groups;
  std::vector<SecondPath> second_paths;
};

}  // namespace assetc::tool
