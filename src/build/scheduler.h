// Runs tasks that wait for each other on the pool: the longest chain first, and within a memory budget.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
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

// The lowest limit of the control groups that the file lists, and of those above them.
uint64_t MemoryLimitOf(const std::string& groups_file, const std::string& mount);

// Half of the memory that the machine, its container, or its job in a cluster has.
uint64_t DefaultMemoryBudget();

}  // namespace assetc::tool
