#include "build/scheduler.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/flat_index.h"

namespace assetc::tool {
namespace {

class Schedule {
 public:
  Schedule(const std::vector<TaskCost>& costs, const Adjacency& waits_for, uint64_t budget, ThreadPool& pool)
      : costs_(costs),
        waiters_(waits_for.Reversed()),
        budget_(budget),
        pool_(pool),
        chain_(costs.size()),
        left_(costs.size()) {
    for (uint32_t task = waits_for.size(); task-- > 0;) {
      for (const uint32_t waiter : waiters_.Of(task)) chain_[task] = std::max(chain_[task], chain_[waiter]);
      chain_[task] += static_cast<double>(costs[task].microseconds) + 1;
      left_[task] = static_cast<uint32_t>(waits_for.Of(task).size());
      if (left_[task] == 0) ready_.emplace(-chain_[task], task);
    }
  }

  void Work(const std::function<void(uint32_t)>& run) {
    for (uint32_t task = Next(); task != kNone; task = Next()) {
      try {
        ThrowIfInterrupted();
        run(task);
      } catch (...) {
        End(task, true);
        throw;
      }
      End(task, false);
    }
  }

 private:
  uint64_t MemoryOf(uint32_t task) const { return std::min(costs_[task].memory_bytes, budget_); }

  // While no task may start, the thread helps the running ones with their parallel loops.
  uint32_t Next() {
    for (;;) {
      std::unique_lock lock(mutex_);
      if (stopped_ || started_ == costs_.size()) return kNone;
      // No smaller task overtakes the first one, which could then starve.
      if (!ready_.empty() && MemoryOf(ready_.begin()->second) <= budget_ - memory_) {
        const uint32_t task = ready_.extract(ready_.begin()).value().second;
        memory_ += MemoryOf(task);
        ++started_;
        return task;
      }
      const size_t ended = ended_;
      lock.unlock();
      pool_.HelpUntil([&] { return ended_ != ended; });
    }
  }

  void End(uint32_t task, bool stop) {
    {
      const std::lock_guard lock(mutex_);
      stopped_ = stopped_ || stop;
      memory_ -= MemoryOf(task);
      for (const uint32_t waiter : waiters_.Of(task)) {
        if (--left_[waiter] == 0) ready_.emplace(-chain_[waiter], waiter);
      }
      ++ended_;
    }
    pool_.Wake();
  }

  const std::vector<TaskCost>& costs_;
  const Adjacency waiters_;
  const uint64_t budget_;
  ThreadPool& pool_;
  std::vector<double> chain_;

  std::mutex mutex_;
  std::vector<uint32_t> left_;
  std::set<std::pair<double, uint32_t>> ready_;
  uint64_t memory_ = 0;
  size_t started_ = 0;
  std::atomic<size_t> ended_ = 0;
  bool stopped_ = false;
};

}  // namespace

void RunTasks(const std::vector<TaskCost>& costs, const Adjacency& waits_for, uint64_t memory_budget,
              ThreadPool& pool, const std::function<void(uint32_t)>& run) {
  Schedule schedule(costs, waits_for, memory_budget, pool);
  pool.ParallelFor(std::min<size_t>(pool.Size(), costs.size()), [&](size_t) { schedule.Work(run); });
}

uint64_t MemoryLimitOf(const std::string& groups_file, const std::string& mount) {
  uint64_t least = UINT64_MAX;
  std::ifstream groups(groups_file);
  // Each line is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    for (size_t end = 0; end != std::string::npos;) {
      std::ifstream file(fmt::format("{}/{}{}/{}", mount, controllers, path.substr(0, end),
                                     controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (uint64_t limit = 0; file >> limit) least = std::min(least, limit);
      end = end < path.size() ? std::min(path.find('/', end + 1), path.size()) : std::string::npos;
    }
  }
  return least;
}

uint64_t DefaultMemoryBudget() {
  const auto bytes =
      static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return std::min(bytes, MemoryLimitOf("/proc/self/cgroup", "/sys/fs/cgroup")) / 2;
}

}  // namespace assetc::tool
