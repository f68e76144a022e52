#include "build/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/trace.h"
#include "build/job_context.h"
#include "build/scheduler.h"

namespace assetc::tool {

using DependencyKind = sdk::JobDependency::Kind;

JobRunner::JobRunner(const World& world, Calls& calls, const Plans& plans, Catalog& catalog, Ledger& ledger,
                     RunOptions options)
    : world_(world),
      calls_(calls),
      plans_(plans),
      catalog_(catalog),
      ledger_(ledger),
      options_(options),
      source_graph_(catalog),
      dependencies_(ResolveJobDependencies(catalog)),
      states_(catalog.Jobs().size()),
      outcomes_(catalog.Jobs().size()) {}

Hash JobRunner::SlotOf(uint32_t job) const {
  const Catalog::JobEntry& entry = catalog_.Jobs()[job];
  const Hash& source = world_.inputs.sources[entry.source].id;
  return entry.record->IsHeavy() ? KeyHasher().Add(source).Add(entry.record->key.View()).Finish() : source;
}

// All of CreateJobs' result that ProcessJob can see, or that its result repeats.
Hash JobRunner::DeclarationOf(uint32_t number) const {
  const JobRecord& job = *catalog_.Jobs()[number].record;
  KeyHasher hasher;
  hasher.Add(job.key.View()).Add(job.fingerprint.View()).Add(job.parameters.size());
  for (const TextPair& parameter : job.parameters)
    hasher.Add(parameter.name.View()).Add(parameter.value.View());
  for (const ProductRecord& product : job.products) {
    hasher.Add(product.key.View()).Add(product.extension.View()).Add(product.content.hash);
  }
  return hasher.Finish();
}

// With no estimate, it is taken for a tool that starts an interpreter and gets through a megabyte a second.
uint64_t JobRunner::MicrosecondsOf(uint32_t job) const {
  const Catalog::JobEntry& entry = catalog_.Jobs()[job];
  if (entry.record->microseconds != 0 || !entry.record->IsHeavy()) return entry.record->microseconds;
  return 20'000 + world_.inputs.sources[entry.source].stamp.size;
}

Call JobRunner::CallOf(uint32_t job) const {
  const Catalog::JobEntry& entry = catalog_.Jobs()[job];
  Call call{SlotOf(job), entry.source};
  if (catalog_.PlanOf(entry.source).failed) return call;
  call.parts[Call::kSource] = world_.inputs.reader.HashOf(entry.source);
  call.parts[Call::kBuilder] =
      world_.workspace.registry.Named(catalog_.PlanOf(entry.source).builder.View())->Id();
  call.parts[Call::kDeclaration] = DeclarationOf(job);
  if (!source_digests_.empty()) call.parts[Call::kSourceDependencies] = source_digests_[entry.source];
  return call;
}

void JobRunner::Prepare() {
  if (std::exchange(prepared_, true)) return;
  if (!source_graph_.Empty()) {
    source_digests_ = source_graph_.Digests([&](std::string_view path) { return world_.HashOfFile(path); });
  }
  if (options_.shared != nullptr) asked_.resize(states_.size());
  if (dependencies_.to.empty()) return;
  awaited_.resize(states_.size());
  for (uint32_t job = 0; job < states_.size(); ++job) {
    if (dependencies_.Of(job).empty()) continue;
    for (const uint32_t other : AwaitedBy(job)) awaited_[other] = true;
  }
  Components components = FindComponents(dependencies_);
  for (const std::vector<uint32_t>& loop : FindLoops(dependencies_, components)) {
    loops_[components.of[loop[0]]] = DescribeLoop(loop, [&](uint32_t job) { return JobName(catalog_, job); });
  }
  fingerprints_.resize(dependencies_.size());
  result_keys_.resize(dependencies_.size());
  std::vector<bool> wanted(dependencies_.size());
  for (const uint32_t job : dependencies_.to) wanted[job] = true;
  for (const uint32_t job : components.members.to) {
    if (!wanted[job] || job == states_.size()) continue;
    KeyHasher hasher;
    hasher.Add(CallOf(job).Key(world_.inputs.sources));
    for (const uint32_t other : dependencies_.Of(job)) hasher.Add(fingerprints_[other]);
    fingerprints_[job] = hasher.Finish();
  }
  order_ = std::move(components.of);
}

void JobRunner::Queue(uint32_t job, std::vector<uint32_t>& wave) {
  if (job == states_.size() || states_[job] != State::kUnneeded) return;
  const Catalog::JobEntry& entry = catalog_.Jobs()[job];
  if (catalog_.Has(entry.source, kHasMessages) && catalog_.PlanOf(entry.source).failed) {
    states_[job] = State::kFailed;
  } else if (catalog_.Has(entry.source, kHasHeavyJobs | kHasJobDependencies)) {
    states_[job] = State::kQueued;
    wave.push_back(job);
  } else {
    states_[job] = plans_.ran[entry.source] != 0 ? State::kRan : State::kCached;
  }
}

void JobRunner::Forget(uint32_t job) {
  states_[job] = State::kUnneeded;
  if (!asked_.empty()) asked_[job] = 0;
}

std::vector<uint32_t> JobRunner::AwaitedBy(uint32_t job) const {
  std::vector<uint32_t> awaited;
  const List<JobDependencyRecord>& declared = catalog_.Jobs()[job].record->dependencies;
  for (uint32_t i = 0; i < declared.size(); ++i) {
    const uint32_t other = dependencies_.Of(job)[i];
    if (declared[i].kind != DependencyKind::kFingerprint && other != states_.size()) awaited.push_back(other);
  }
  return awaited;
}

// Queues these jobs and all that they wait for.
std::vector<uint32_t> JobRunner::Gather(const std::vector<uint32_t>& jobs) {
  std::vector<uint32_t> wave;
  for (const uint32_t job : jobs) Queue(job, wave);
  if (!wave.empty()) Prepare();
  for (size_t next = 0; next < wave.size(); ++next) {
    for (const uint32_t other : AwaitedBy(wave[next])) Queue(other, wave);
  }
  return wave;
}

std::vector<uint32_t> JobRunner::Run(const std::vector<uint32_t>& jobs) {
  const TraceSpan span("run");
  std::vector<uint32_t> wave = options_.sharder != nullptr ? Gather(ShareOf(jobs)) : Gather(jobs);
  if (wave.empty()) return wave;
  const auto rank = [&](uint32_t job) { return std::pair(order_.empty() ? 0 : order_[job], job); };
  std::ranges::sort(wave, {}, rank);
  std::vector<TaskCost> costs;
  Adjacency waits_for;
  for (const uint32_t job : wave) {
    costs.push_back({MicrosecondsOf(job), catalog_.Jobs()[job].record->memory_bytes});
    for (const uint32_t other : AwaitedBy(job)) {
      if (states_[other] != State::kQueued || order_[other] == order_[job]) continue;
      waits_for.to.push_back(
          static_cast<uint32_t>(std::ranges::lower_bound(wave, rank(other), {}, rank) - wave.begin()));
    }
    waits_for.EndVertex();
  }
  if (options_.shared != nullptr) Prefetch(wave, waits_for);
  std::atomic<size_t> done = 0;
  RunTasks(costs, waits_for, options_.memory_budget, world_.workspace.pool, [&](uint32_t task) {
    try {
      RunOne(wave[task]);
    } catch (const Unreadable& error) {
      Fail(wave[task], Severity::kError, {}, error.what());
    }
    world_.workspace.listener.Progress("building", ++done, wave.size());
  });
  if (!unsent_.empty()) SendOffered();
  std::erase_if(wave, [&](uint32_t job) { return outcomes_[job] == nullptr; });
  return wave;
}

void JobRunner::Fail(uint32_t job, Severity severity, Position position, std::string message) {
  states_[job] = State::kFailed;
  const Sources& sources = world_.inputs.sources;
  const std::lock_guard lock(mutex_);
  faults_.push_back(
      {severity, sources.Shown(sources[catalog_.Jobs()[job].source]), position, std::move(message)});
}

Hash JobRunner::ProductsOf(uint32_t job) const {
  KeyHasher hasher;
  const Catalog::JobEntry& entry = catalog_.Jobs()[job];
  for (uint32_t i = 0; i < entry.record->products.size(); ++i) {
    const Node& node = catalog_[entry.first_node + i];
    hasher.Add(node.path).Add(node.Latest().content.hash);
  }
  return hasher.Finish();
}

// False if the job cannot run. `forced` gets a reason if it has to run whatever the cache holds.
bool JobRunner::AddDependencies(uint32_t job, Call& call, std::vector<uint32_t>& awaited,
                                std::string& forced) {
  const List<JobDependencyRecord>& declared = catalog_.Jobs()[job].record->dependencies;
  KeyHasher hasher;
  bool sound = true;
  for (uint32_t i = 0; i < declared.size(); ++i) {
    const uint32_t other = dependencies_.Of(job)[i];
    const auto fail = [&](Severity severity, std::string message) {
      Fail(job, severity, declared[i].position, std::move(message));
      sound = false;
    };
    if (other == states_.size()) {
      const std::string_view source = declared[i].source.View();
      fail(Severity::kError, world_.inputs.sources.Find(source) == kNone
                                 ? fmt::format("it depends on a job of '{}', which does not exist", source)
                                 : fmt::format("it depends on the job '{}' of '{}', which has no such job",
                                               declared[i].job.View(), source));
    } else if (order_[other] == order_[job]) {
      fail(Severity::kError, "these jobs depend on each other in a loop: " + loops_.at(order_[job]));
    } else if (declared[i].kind == DependencyKind::kFingerprint) {
      hasher.Add(fingerprints_[other]);
    } else if (states_[other] == State::kFailed) {
      fail(Severity::kNote, fmt::format("skipped, because '{}' failed", JobName(catalog_, other)));
    } else {
      awaited.push_back(other);
      hasher.Add(ProductsOf(other));
      const bool ordered = declared[i].kind == DependencyKind::kOrder;
      // A light job runs on each new machine, so what it read stands for its having run.
      const bool light = !catalog_.Jobs()[other].record->IsHeavy();
      const Record& plan = catalog_.PlanOf(catalog_.Jobs()[other].source);
      if (ordered) hasher.Add(fingerprints_[other]).Add(light ? ResultKey({}, plan) : result_keys_[other]);
      if (states_[other] == State::kWouldRun || (ordered && !light && states_[other] == State::kRan)) {
        forced = fmt::format("it follows '{}', which {}", JobName(catalog_, other),
                             options_.execute ? "ran" : "would run");
      }
    }
  }
  call.parts[Call::kJobDependencies] = hasher.Finish();
  return sound;
}

std::string JobRunner::Explain(uint32_t job, Calls::Miss miss) const {
  const Sources& sources = world_.inputs.sources;
  if (miss.part == Call::kSourceDependencies) {
    for (const uint32_t vertex : source_graph_.Reachable({catalog_.Jobs()[job].source})) {
      if (vertex < sources.size() && world_.inputs.reader.Changed(vertex)) {
        return fmt::format("its source dependency '{}' changed", sources[vertex].path);
      }
    }
    return "its source dependencies changed";
  }
  if (miss.part == Call::kJobDependencies) {
    for (const uint32_t other : dependencies_.Of(job)) {
      if (world_.inputs.reader.Changed(catalog_.Jobs()[other].source)) {
        return fmt::format("the job '{}', which it depends on, changed", JobName(catalog_, other));
      }
    }
  }
  // What made CreateJobs run is the cause of new parameters.
  return miss.part == Call::kDeclaration ? "" : std::move(miss.reason);
}

std::optional<JobRunner::Errand> JobRunner::Begin(uint32_t job) {
  if (states_[job] != State::kQueued) return std::nullopt;
  const Catalog::JobEntry& entry = catalog_.Jobs()[job];
  Errand errand{job, CallOf(job)};
  if (!AddDependencies(job, errand.call, errand.awaited, errand.forced)) return std::nullopt;
  if (!entry.record->IsHeavy()) {
    states_[job] = plans_.ran[entry.source] != 0 ? State::kRan : State::kCached;
    return std::nullopt;
  }
  const Record* outcome =
      errand.forced.empty()
          ? calls_.Find(errand.call, ledger_.Explains() ? &errand.miss : nullptr, world_.cache.GetStore())
          : nullptr;
  if (outcome == nullptr) return errand;
  End(errand, *outcome, State::kCached);
  return std::nullopt;
}

void JobRunner::End(const Errand& errand, const Record& outcome, State state) {
  outcomes_[errand.job] = &outcome;
  catalog_.SetOutcome(errand.job, outcome);
  states_[errand.job] = outcome.failed ? State::kFailed : state;
  if (!result_keys_.empty())
    result_keys_[errand.job] = ResultKey(errand.call.Key(world_.inputs.sources), outcome);
  if (options_.shared != nullptr) Offer(errand, outcome);
}

void JobRunner::RunOne(uint32_t job) {
  std::optional<Errand> errand = Begin(job);
  if (errand && options_.shared != nullptr) Fetch({&*errand, 1});
  if (states_[job] != State::kQueued) return;
  const Record* outcome = nullptr;
  if (options_.execute) {
    const TraceSpan span("ProcessJob", world_.inputs.sources[errand->call.source].path);
    outcome = ProcessJob(world_, calls_, errand->call, catalog_, job, errand->awaited);
  }
  ledger_.Add(errand->call.slot,
              errand->forced.empty() ? Explain(job, std::move(errand->miss)) : errand->forced);
  states_[job] = State::kWouldRun;
  if (outcome != nullptr) End(*errand, *outcome, State::kRan);
}

}  // namespace assetc::tool
