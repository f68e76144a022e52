#include "build/shard.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

constexpr uint64_t kMaxShards = 65'536;

struct ShardPlace {
  uint64_t index;
  std::optional<uint64_t> count;
};

std::optional<uint64_t> WholeNumber(std::string_view text) {
  text = Trim(text);
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional<uint64_t>(number)
                                                                  : std::nullopt;
}

std::optional<uint64_t> NumberInEnvironment(const char* name) {
  const char* const text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  if (!WholeNumber(text))
    throw UsageError(fmt::format("--shard auto: {} is '{}', which is no number", name, text));
  return WholeNumber(text);
}

// SLURM_ARRAY_TASK_STEP only repeats what followed a colon, so it is 1 for --array=0,4,8.
ShardPlace PlaceInArray(uint64_t element) {
  const std::optional<uint64_t> count = NumberInEnvironment("SLURM_ARRAY_TASK_COUNT");
  const uint64_t first = NumberInEnvironment("SLURM_ARRAY_TASK_MIN").value_or(0);
  const uint64_t span = NumberInEnvironment("SLURM_ARRAY_TASK_MAX").value_or(first) - first;
  const uint64_t gaps = std::max<uint64_t>(count.value_or(1), 1) - 1;
  const uint64_t step = gaps == 0 ? 1 : span / gaps;
  if (step == 0 || (count && step * gaps != span) || (element - first) % step != 0) {
    throw UsageError(
        "--shard auto: the numbers of this job array are not evenly spaced; give --shard "
        "$SLURM_ARRAY_TASK_ID/N");
  }
  return {(element - first) / step, count};
}

// A task of srun, an element of a job array, or both. A batch script has a SLURM_PROCID and a SLURM_NTASKS
// too, but it is one process.
std::optional<ShardPlace> PlaceInSlurm() {
  const std::optional<uint64_t> element = NumberInEnvironment("SLURM_ARRAY_TASK_ID");
  const std::optional<uint64_t> tasks = NumberInEnvironment("SLURM_STEP_NUM_TASKS");
  if (!element && !tasks) return std::nullopt;
  ShardPlace place = element ? PlaceInArray(*element) : ShardPlace{0, 1};
  if (!tasks) return place;
  place.index = place.index * *tasks + NumberInEnvironment("SLURM_PROCID").value_or(0);
  if (place.count) *place.count *= *tasks;
  return place;
}

// The innermost scheduler that splits anything: a GitLab job may start the others, or itself be one task.
ShardPlace PlaceInScheduler() {
  const std::optional<ShardPlace> slurm = PlaceInSlurm();
  if (slurm && slurm->count != 1U) return *slurm;
  if (const std::optional<uint64_t> index = NumberInEnvironment("JOB_COMPLETION_INDEX"))
    return {*index, std::nullopt};
  if (const std::optional<uint64_t> total = NumberInEnvironment("CI_NODE_TOTAL")) {
    const uint64_t number = NumberInEnvironment("CI_NODE_INDEX").value_or(1);
    if (number == 0)
      throw UsageError("--shard auto: CI_NODE_INDEX is 0, but GitLab counts from 1; give --shard I/N");
    return {number - 1, total};
  }
  if (slurm) return *slurm;
  throw UsageError(
      "--shard auto found no task of Slurm's srun, job array, Kubernetes indexed job or GitLab parallel job; "
      "give --shard I/N");
}

}  // namespace

Shard Shard::Parse(std::string_view text) {
  const size_t slash = text.find('/');
  const bool automatic = EqualFolded(Trim(text.substr(0, slash)), "auto");
  const std::optional<uint64_t> index = WholeNumber(text.substr(0, slash));
  const std::optional<uint64_t> count =
      slash == std::string_view::npos ? std::nullopt : WholeNumber(text.substr(slash + 1));
  if (automatic ? slash != std::string_view::npos && !count : !index || !count) {
    throw UsageError(fmt::format("--shard is '{}', but must be I/N, as in 0/4, or auto", text));
  }
  ShardPlace place = automatic ? PlaceInScheduler() : ShardPlace{*index, count};
  if (count) place.count = count;
  if (!place.count)
    throw UsageError(
        "--shard auto: this scheduler does not say how many shards there are; give --shard auto/N");
  if (*place.count > kMaxShards) throw UsageError("--shard is limited to 65,536 shards");
  if (place.index >= *place.count) {
    throw UsageError(fmt::format("there is no shard {} of {}; they count from 0", place.index, *place.count));
  }
  return {static_cast<uint32_t>(place.index), static_cast<uint32_t>(*place.count)};
}

std::vector<uint32_t> Sharder::Take(std::vector<JobGroup> groups) {
  std::ranges::sort(groups, std::greater(),
                    [](const JobGroup& group) { return std::pair(group.microseconds, group.id); });
  std::set<std::pair<uint64_t, uint32_t>> by_load;
  for (uint32_t shard = 0; shard < loads_.size(); ++shard) by_load.emplace(loads_[shard], shard);
  std::vector<uint32_t> jobs;
  for (const JobGroup& group : groups) {
    const auto [at, added] = placed_.emplace(group.id, by_load.begin()->second);
    if (added) {
      by_load.erase(by_load.begin());
      by_load.emplace(loads_[at->second] += group.microseconds, at->second);
    }
    if (at->second == index_) jobs.insert(jobs.end(), group.jobs.begin(), group.jobs.end());
  }
  return jobs;
}

}  // namespace assetc::tool
