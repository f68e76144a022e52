#include "pack/dictionary.h"

#include <zdict.h>

#include <algorithm>
#include <vector>

#include "base/trace.h"
#include "pack/block_encoder.h"

namespace assetc::tool {
namespace {

constexpr uint64_t kSmallestDictionary = 1 << 10;
constexpr uint64_t kLargestDictionary = 64 << 10;
constexpr uint64_t kLargestSample = format::kMaxSizeWithDictionary;
constexpr size_t kTrialSize = 64 << 10;
constexpr size_t kMostSamples = 512;

// Each doubling saves about half as much as the one before, so the best size grows as the square root of what
// it serves. It is a power of two, so that few edits change it.
size_t CapacityFor(uint64_t total) {
  uint64_t capacity = kLargestDictionary;
  while (capacity * 16 > total || capacity * capacity > total * 1600) capacity /= 2;
  return capacity;
}

struct Samples {
  std::string bytes;
  std::vector<size_t> sizes;
};

// Takes the start of each next member until there are `wanted` bytes.
Samples TakeSamples(std::span<const Member>& members, size_t each, size_t wanted, ContentSource& content) {
  Samples samples;
  for (; !members.empty() && samples.bytes.size() < wanted; members = members.subspan(1)) {
    const size_t start = samples.bytes.size();
    content.Read(members.front().asset, [&](std::string_view piece) {
      samples.bytes += piece.substr(0, start + each - samples.bytes.size());
    });
    samples.sizes.push_back(samples.bytes.size() - start);
  }
  return samples;
}

uint64_t StoredSize(Samples samples, const BlockEncoder& encoder) {
  uint64_t stored = 0;
  char* next = samples.bytes.data();
  for (const size_t size : samples.sizes) {
    stored += encoder.Encode({next, size}, true);
    next += size;
  }
  return stored;
}

}  // namespace

std::string MakeDictionary(const Manifest& manifest, std::span<const Member> members,
                           ContentSource& content) {
  if (manifest.settings.codec != Codec::kZstd || manifest.settings.small_memory) return {};
  const TraceSpan span("dictionary");
  std::vector<Member> small;
  uint64_t total = 0;
  for (const Member& member : members) {
    const uint64_t size = manifest.assets[member.asset].size;
    if (size == 0 || size > kLargestSample) continue;
    small.push_back(member);
    total += size;
  }
  const size_t capacity = CapacityFor(total);
  if (capacity < kSmallestDictionary || small.size() < 16) return {};

  const std::span<Member> lowest = std::span(small).first(std::min(small.size(), kMostSamples));
  std::ranges::partial_sort(small, small.begin() + std::ssize(lowest), {},
                            [](const Member& m) { return std::pair(static_cast<uint32_t>(m.key), m.key); });
  // The entropy tables and the trial need samples that are not in the dictionary's text.
  std::span<const Member> for_text = lowest.first(lowest.size() / 2);
  const Samples text = TakeSamples(for_text, capacity / 8, capacity, content);
  std::span<const Member> for_trial = lowest.subspan(text.sizes.size());
  const Samples trial = TakeSamples(for_trial, kLargestSample, kTrialSize, content);

  std::string dictionary(capacity, '\0');
  const size_t size = ZDICT_finalizeDictionary(
      dictionary.data(), capacity, text.bytes.data(), std::min(text.bytes.size(), capacity),
      trial.bytes.data(), trial.sizes.data(), static_cast<unsigned>(trial.sizes.size()),
      {.compressionLevel = kZstdLevel, .notificationLevel = 0, .dictID = 0});
  if (ZDICT_isError(size) != 0) return {};  // The samples have nothing to learn from.
  dictionary.resize(size);

  const uint64_t with = StoredSize(trial, BlockEncoder(manifest.settings, dictionary));
  const uint64_t without = StoredSize(trial, BlockEncoder(manifest.settings, {}));
  const bool pays = without > with && (without - with) * small.size() / trial.sizes.size() > size;
  return pays ? dictionary : std::string();
}

}  // namespace assetc::tool
