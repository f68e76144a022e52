// The run stage: ProcessJob for the jobs that are needed, and for those that they wait on.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "build/plan.h"
#include "build/shard.h"
#include "cache/shared_cache.h"
#include "graph/source_graph.h"

namespace assetc::tool {

struct RunOptions {
  bool execute = true;  // False: only find the results that exist, and note what would run.
  uint64_t memory_budget = 0;
  SharedCache* shared = nullptr;
  Sharder* sharder = nullptr;  // Set to run only one shard's jobs.
};

class JobRunner {
 public:
  enum class State : uint8_t { kUnneeded, kQueued, kCached, kRan, kWouldRun, kFailed };

  JobRunner(const World& world, Calls& calls, const Plans& plans, Catalog& catalog, Ledger& ledger,
            RunOptions options);

  // Brings these jobs to an end state. Returns the ones that got an outcome from ProcessJob.
  std::vector<uint32_t> Run(const std::vector<uint32_t>& jobs);

  // Lets a job that has ended be run anew.
  void Forget(uint32_t job);

  uint64_t MemoryBudget() const { return options_.memory_budget; }
  State StateOf(uint32_t job) const { return states_[job]; }
  // The slot of the call that does a job's work: its source's CreateJobs, if the job is light.
  Hash SlotOf(uint32_t job) const;
  // Null for a light job, and for one that did not run.
  const Record* OutcomeOf(uint32_t job) const { return outcomes_[job]; }
  const SourceGraph& GetSourceGraph() const { return source_graph_; }
  const Adjacency& JobDependencies() const { return dependencies_; }
  // Loops, dependencies on nothing, and jobs that were skipped.
  const Diagnostics& Faults() const { return faults_; }

 private:
  // A job that is ready, and that the local cache cannot answer.
  struct Errand {
    uint32_t job;
    Call call;
    std::vector<uint32_t> awaited{};
    std::string forced{};  // Why it has to run whatever any cache holds, if it does.
    Calls::Miss miss{};
  };

  void Queue(uint32_t job, std::vector<uint32_t>& wave);
  std::vector<uint32_t> Gather(const std::vector<uint32_t>& jobs);
  std::vector<uint32_t> AwaitedBy(uint32_t job) const;
  void Prepare();
  void RunOne(uint32_t job);
  // Nothing if the job has reached an end state.
  std::optional<Errand> Begin(uint32_t job);
  void End(const Errand& errand, const Record& outcome, State state);
  bool AddDependencies(uint32_t job, Call& call, std::vector<uint32_t>& awaited, std::string& forced);
  Hash DeclarationOf(uint32_t job) const;
  uint64_t MicrosecondsOf(uint32_t job) const;
  Call CallOf(uint32_t job) const;
  Hash ProductsOf(uint32_t job) const;
  std::string Explain(uint32_t job, Calls::Miss miss) const;
  void Fail(uint32_t job, Severity severity, Position position, std::string message);

  // In run_shared.cpp.
  bool WorthSharing(uint32_t job, uint64_t bytes) const;
  void Prefetch(const std::vector<uint32_t>& wave, const Adjacency& waits_for);
  void Fetch(std::span<Errand> errands);
  void Offer(const Errand& errand, const Record& outcome);
  void SendOffered();
  std::vector<uint32_t> ShareOf(const std::vector<uint32_t>& jobs);

  const World& world_;
  Calls& calls_;
  const Plans& plans_;
  Catalog& catalog_;
  Ledger& ledger_;
  const RunOptions options_;
  const SourceGraph source_graph_;
  const Adjacency dependencies_;
  std::vector<State> states_;
  std::vector<const Record*> outcomes_;

  // These are filled by the first wave that needs them.
  bool prepared_ = false;
  std::vector<Hash> source_digests_;
  std::vector<uint32_t> order_;  // By job: a number above that of each job that it depends on.
  std::vector<bool> awaited_;    // By job: whether any other waits for it.
  std::vector<uint8_t> asked_;   // By job: whether the shared cache has been asked.
  std::vector<Hash> fingerprints_;
  std::vector<Hash> result_keys_;
  std::unordered_map<uint32_t, std::string> loops_;  // By the `order_` of their jobs.

  std::mutex mutex_;
  Diagnostics faults_;
  std::vector<SharedCache::Offered> unsent_;
  std::chrono::steady_clock::time_point last_sent_ = std::chrono::steady_clock::now();
  bool shared_out_ = false;
};

}  // namespace assetc::tool
