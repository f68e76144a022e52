// The plan stage: CreateJobs for every source whose last answer no longer holds.
#pragma once

#include <cstdint>
#include <vector>

#include "build/calls.h"
#include "build/ledger.h"

namespace assetc::tool {

struct Plans {
  std::vector<const Record*> records;  // By source.
  std::vector<uint8_t> ran;
};

// Large sources wait for each other where they would exceed `memory_budget` together.
Plans PlanAllSources(const World& world, Calls& calls, Ledger& ledger, uint64_t memory_budget);
void PlanSources(const World& world, Calls& calls, Ledger& ledger, std::vector<uint32_t> chosen,
                 uint64_t memory_budget, Plans& plans);

}  // namespace assetc::tool
