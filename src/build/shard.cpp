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

// A task of srun, an element of a job array, or both.
std::optional<ShardPlace> PlaceInSlurm() {
  const std::optional<uint64_t> element = NumberInEnvironment("SLURM_ARRAY_TASK_ID");
  const std::optional<uint64_t> task = NumberInEnvironment("SLURM_PROCID");
  if (!element && !task) return std::nullopt;
  std::optional<uint64_t> tasks = NumberInEnvironment("SLURM_STEP_NUM_TASKS");
  if (!element) return ShardPlace{*task, tasks ? tasks : NumberInEnvironment("SLURM_NTASKS")};
  const uint64_t step = std::max<uint64_t>(1, NumberInEnvironment("SLURM_ARRAY_TASK_STEP").value_or(1));
  const uint64_t number = (*element - NumberInEnvironment("SLURM_ARRAY_TASK_MIN").value_or(0)) / step;
  const std::optional<uint64_t> elements = NumberInEnvironment("SLURM_ARRAY_TASK_COUNT");
  return ShardPlace{number * tasks.value_or(1) + task.value_or(0),
                    elements ? std::optional(*elements * tasks.value_or(1)) : std::nullopt};
}

// The innermost scheduler first: a GitLab job may well start the others.
ShardPlace PlaceInScheduler() {
  if (const std::optional<ShardPlace> place = PlaceInSlurm()) return *place;
  if (const std::optional<uint64_t> index = NumberInEnvironment("JOB_COMPLETION_INDEX"))
    return {*index, std::nullopt};
  if (const std::optional<uint64_t> total = NumberInEnvironment("CI_NODE_TOTAL")) {
    return {NumberInEnvironment("CI_NODE_INDEX").value_or(1) - 1, total};
  }
  throw UsageError(
      "--shard auto found no Slurm task, Kubernetes indexed job or GitLab parallel job; give --shard I/N");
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
