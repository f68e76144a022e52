#include "project/glob_set.h"

#include <algorithm>
#include <bit>

#include "base/text.h"

namespace assetc::tool {
namespace {

// So few are tried sooner than a path's keys are looked up.
constexpr size_t kFewGlobs = 4;

// Calls `visit` with each run of three and of six bytes, folded and as a number, until it returns true.
template <typename Visit>
bool AnyKeyOf(std::string_view text, Visit visit) {
  uint64_t window = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    window = window << 8 | static_cast<unsigned char>(FoldCase(text[i]));
    if ((i >= 2 && visit(window & 0xff'ffff)) || (i >= 5 && visit(window & 0xffff'ffff'ffff))) return true;
  }
  return false;
}

std::vector<uint64_t> KeysOfRuns(const std::vector<std::string_view>& runs) {
  std::vector<uint64_t> keys;
  for (const std::string_view run : runs) {
    AnyKeyOf(run, [&](uint64_t key) {
      keys.push_back(key);
      return false;
    });
  }
  return keys;
}

}  // namespace

GlobSet::GlobSet(std::vector<Member> members) : members_(std::move(members)) {
  std::unordered_map<uint64_t, uint32_t> uses;
  for (const Member& member : members_) {
    for (const auto& runs : member.glob.LiteralRuns()) {
      for (const uint64_t key : KeysOfRuns(runs)) ++uses[key];
    }
  }
  // What few globs have in common tells them apart best, and of those keys a long one is in the fewest paths.
  const auto commonness = [&](uint64_t key) { return std::pair(uses[key], key <= 0xff'ffff); };
  for (uint32_t number = 0; number < members_.size(); ++number) {
    for (const auto& runs : members_[number].glob.LiteralRuns()) {
      const std::vector<uint64_t> keys = KeysOfRuns(runs);
      std::vector<uint32_t>& filed = keys.empty() || members_.size() <= kFewGlobs
                                         ? unfiled_
                                         : by_key_[std::ranges::min(keys, {}, commonness)];
      if (filed.empty() || filed.back() != number) filed.push_back(number);
    }
  }
  if (!by_key_.empty()) filter_.resize(std::bit_ceil(4096 + 16 * by_key_.size()));
  for (const auto& entry : by_key_) filter_[FilterSlot(entry.first)] = 1;
}

size_t GlobSet::FilterSlot(uint64_t key) const {
  return (key * 0x9e37'79b9'7f4a'7c15 >> 36) & (filter_.size() - 1);
}

template <typename Visit>
bool GlobSet::AnyCandidate(std::string_view path, Visit visit) const {
  const auto visit_all = [&](const std::vector<uint32_t>& numbers) {
    return std::ranges::any_of(numbers, [&](uint32_t number) { return visit(members_[number]); });
  };
  if (visit_all(unfiled_)) return true;
  return !by_key_.empty() && AnyKeyOf(path, [&](uint64_t key) {
    if (filter_[FilterSlot(key)] == 0) return false;
    const auto filed = by_key_.find(key);
    return filed != by_key_.end() && visit_all(filed->second);
  });
}

bool GlobSet::MatchesAny(std::string_view path) const {
  return AnyCandidate(path, [&](const Member& member) { return member.glob.Matches(path); });
}

void GlobSet::Match(std::string_view path, std::vector<uint32_t>& labels) const {
  labels.clear();
  AnyCandidate(path, [&](const Member& member) {
    if (member.glob.Matches(path)) labels.push_back(member.label);
    return false;
  });
  std::ranges::sort(labels);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
}

}  // namespace assetc::tool
