// The part of the run stage that involves other machines: what is fetched, what is sent, and a shard's share.
#include <algorithm>
#include <numeric>

#include "base/trace.h"
#include "build/run.h"

namespace assetc::tool {
namespace {

// What a fetch costs: its requests among many others, and its bytes, compressed, on a fast network.
constexpr uint64_t kFetchMicroseconds = 500;
constexpr uint64_t kFetchedBytesPerMicrosecond = 500;

constexpr size_t kJobsPerBatch = 512;
// A shard that is killed loses no more work than this, and the jobs that were running.
constexpr std::chrono::seconds kLongestUnsent{2};

// The server picks the questions, and learns a hash of the answers. So it gets to ask about variables, and
// files outside the project, only as far as the builder could have.
bool CouldAsk(const Registry::Entry& builder, Question question, std::string_view subject) {
  if (question < Question::kProjectFile || builder.plugin != nullptr) return true;
  return builder.command != nullptr &&
         (question != Question::kEnvironment ||
          std::ranges::count(builder.command->program.environment, subject) > 0);
}

}  // namespace

// One that others wait for is always shared, since running it would run them too.
bool JobRunner::WorthSharing(uint32_t job, uint64_t bytes) const {
  const JobRecord& record = *catalog_.Jobs()[job].record;
  return record.IsHeavy() &&
         (record.microseconds == 0 || (!awaited_.empty() && awaited_[job]) ||
          record.microseconds >= kFetchMicroseconds + bytes / kFetchedBytesPerMicrosecond);
}

// A job's key needs the products that it waits for, so this goes level by level, and stops at what has to
// run.
void JobRunner::Prefetch(const std::vector<uint32_t>& wave, const Adjacency& waits_for) {
  const TraceSpan span("fetch");
  std::vector<uint32_t> level_of(wave.size());
  std::vector<std::vector<uint32_t>> levels;
  for (uint32_t task = 0; task < wave.size(); ++task) {
    for (const uint32_t other : waits_for.Of(task))
      level_of[task] = std::max(level_of[task], level_of[other] + 1);
    if (level_of[task] == levels.size()) levels.emplace_back();
    levels[level_of[task]].push_back(task);
  }
  ThreadPool& pool = world_.workspace.pool;
  std::atomic<size_t> done = 0;
  for (std::vector<uint32_t>& tasks : levels) {
    std::erase_if(tasks, [&](uint32_t task) {
      return std::ranges::any_of(waits_for.Of(task),
                                 [&](uint32_t other) { return states_[wave[other]] == State::kQueued; });
    });
    const size_t batch = std::clamp<size_t>(tasks.size() / pool.Size() + 1, 32, kJobsPerBatch);
    pool.ParallelRanges(tasks.size(), batch, [&](size_t begin, size_t end) {
      std::vector<Errand> errands;
      for (size_t i = begin; i < end; ++i) {
        try {
          if (std::optional<Errand> errand = Begin(wave[tasks[i]])) errands.push_back(*std::move(errand));
        } catch (const Unreadable& error) {
          Fail(wave[tasks[i]], Severity::kError, {}, error.what());
        }
      }
      Fetch(errands);
      world_.workspace.listener.Progress("fetching", done += end - begin, wave.size());
    });
  }
}

void JobRunner::Fetch(std::span<Errand> errands) {
  std::vector<SharedCache::Wanted> wanted;
  std::vector<const Errand*> asking;
  for (const Errand& errand : errands) {
    const Catalog::JobEntry& entry = catalog_.Jobs()[errand.job];
    if (!options_.shared->Reads() || !errand.forced.empty() || !WorthSharing(errand.job, 0) ||
        std::exchange(asked_[errand.job], 1) != 0) {
      continue;
    }
    const Sources& sources = world_.inputs.sources;
    const auto answer = [this, source = entry.source](Question question, std::string_view subject) {
      const Registry::Entry& builder =
          *world_.workspace.registry.Named(catalog_.PlanOf(source).builder.View());
      if (!CouldAsk(builder, question, subject)) throw Error("the job would not ask this");
      return world_.Answer(source, question, subject);
    };
    wanted.push_back(
        {errand.call.Key(sources),
         entry.record,
         {errand.call.parts[Call::kSource], sources[entry.source].stamp.size, Content::Place::kSource},
         answer,
         MicrosecondsOf(errand.job)});
    asking.push_back(&errand);
  }
  if (!wanted.empty()) options_.shared->Fetch(wanted, world_.cache.GetStore());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Record* outcome =
        wanted[i].found ? calls_.Find(asking[i]->call, nullptr, world_.cache.GetStore()) : nullptr;
    if (outcome != nullptr) End(*asking[i], *outcome, State::kCached);
  }
}

void JobRunner::Offer(const Errand& errand, const Record& outcome) {
  uint64_t bytes = 0;
  ForEachStoredContent(outcome, [&](const Content& content) { bytes += content.size; });
  if (outcome.failed || !options_.shared->Writes() || !WorthSharing(errand.job, bytes)) return;
  const auto unseen = [](const Observation& observation) {
    return observation.question == Question::kUnseen;
  };
  if (std::ranges::any_of(outcome.observations, unseen)) return;
  std::unique_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  unsent_.push_back({errand.call.Key(world_.inputs.sources), &outcome, states_[errand.job] == State::kRan});
  if (unsent_.size() < kJobsPerBatch && now - last_sent_ < kLongestUnsent) return;
  last_sent_ = now;
  lock.unlock();
  SendOffered();
}

void JobRunner::SendOffered() {
  const TraceSpan span("send");
  std::unique_lock lock(mutex_);
  const std::vector<SharedCache::Offered> jobs = std::exchange(unsent_, {});
  lock.unlock();
  options_.shared->Send(jobs, world_.cache.GetStore());
}

// It goes by the plans alone, which every shard has alike, and never by what a cache holds. So what
// ProcessJob adds to the closure is left to the build that assembles.
std::vector<uint32_t> JobRunner::ShareOf(const std::vector<uint32_t>& jobs) {
  if (std::exchange(shared_out_, true)) return {};
  const std::vector<uint32_t> wave = Gather(jobs);
  std::vector<uint32_t> leader(states_.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](uint32_t job) {
    while (leader[job] != job) job = leader[job] = leader[leader[job]];
    return job;
  };
  for (const uint32_t job : wave) {
    for (const uint32_t other : AwaitedBy(job)) {
      // A light job that waits for nothing costs no shard anything, and ties nothing together.
      const JobRecord& record = *catalog_.Jobs()[other].record;
      if (record.IsHeavy() || !record.dependencies.empty()) leader[find(other)] = find(job);
    }
  }
  std::map<uint32_t, JobGroup> by_leader;
  for (const uint32_t job : wave) {
    if (!WorthSharing(job, 0)) continue;
    JobGroup& group = by_leader[find(job)];
    group.id.low += KeyHasher().Add(SlotOf(job)).Add(DeclarationOf(job)).Finish().low;
    group.microseconds += MicrosecondsOf(job);
    group.jobs.push_back(job);
  }
  std::vector<JobGroup> groups;
  for (auto& entry : by_leader) groups.push_back(std::move(entry.second));
  std::ranges::replace_if(
      states_, [](State state) { return state != State::kFailed; }, State::kUnneeded);
  return options_.sharder->Take(std::move(groups));
}

}  // namespace assetc::tool
