// The run stage: ProcessJob for the jobs that are needed, and for those that they wait on.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "build/plan.h"
#include "graph/source_graph.h"

namespace assetc::tool {

struct RunOptions {
  bool execute = true;  // False: only find the results that exist, and note what would run.
  uint64_t memory_budget = 0;
};

class JobRunner {
 public:
  enum class State : uint8_t { kUnneeded, kQueued, kCached, kRan, kWouldRun, kFailed };

  JobRunner(const World& world, Calls& calls, const Plans& plans, Catalog& catalog, Ledger& ledger,
            RunOptions options);

  // Brings these jobs to an end state. Returns the ones that got an outcome from ProcessJob.
  std::vector<uint32_t> Run(const std::vector<uint32_t>& jobs);

  // Lets a job that has ended be run anew.
  void Forget(uint32_t job) { states_[job] = State::kUnneeded; }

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
  void Queue(uint32_t job, std::vector<uint32_t>& wave);
  void Prepare();
  void RunOne(uint32_t job);
  bool AddDependencies(uint32_t job, Call& call, std::vector<uint32_t>& awaited, std::string& forced);
  Call CallOf(uint32_t job) const;
  Hash ProductsOf(uint32_t job) const;
  std::string Explain(uint32_t job, Calls::Miss miss) const;
  void Fail(uint32_t job, Severity severity, Position position, std::string message);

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
  std::vector<Hash> fingerprints_;
  std::vector<Hash> result_keys_;
  std::unordered_map<uint32_t, std::string> loops_;  // By the `order_` of their jobs.

  std::mutex mutex_;
  Diagnostics faults_;
};

}  // namespace assetc::tool
