// Runs tasks that wait for each other on the pool: the longest chain first, and within a memory budget.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/thread_pool.h"
#include "graph/components.h"

namespace assetc::tool {

struct TaskCost {
  uint64_t microseconds = 0;
  uint64_t memory_bytes = 0;
};

// `waits_for` leads from each task to lower-numbered ones only. A task that exceeds the budget runs alone.
void RunTasks(const std::vector<TaskCost>& costs, const Adjacency& waits_for, uint64_t memory_budget,
              ThreadPool& pool, const std::function<void(uint32_t)>& run);

// Half of the memory that the machine, or its container, has.
uint64_t DefaultMemoryBudget();

}  // namespace assetc::tool
