// The plan stage: CreateJobs for every source whose last answer no longer holds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "build/calls.h"
#include "build/ledger.h"

namespace assetc::tool {

struct Plans {
  std::vector<const Record*> records;  // By source.
  std::vector<uint8_t> ran;
};

Plans PlanSources(const World& world, Calls& calls, Ledger& ledger);
void PlanSource(const World& world, Calls& calls, Ledger& ledger, uint32_t source, Plans& plans);

}  // namespace assetc::tool
