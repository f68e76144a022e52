// A hash index over rows that live elsewhere: one allocation, however many rows.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/memory_hints.h"

namespace assetc::tool {

inline constexpr uint32_t kNone = UINT32_MAX;

class FlatIndex {
 public:
  // Holds up to `capacity` rows.
  explicit FlatIndex(size_t capacity = 0) { ResizeLarge(slots_, std::bit_ceil(capacity + capacity / 4 + 2)); }

  // The row with this hash that `matches`, or kNone.
  template <typename Matches>
  uint32_t Find(uint64_t hash, Matches matches) const {
    return slots_[Probe(hash, matches)].row;
  }

  void Prefetch(uint64_t hash) const { FetchSoon(&slots_[hash & (slots_.size() - 1)]); }

  // An index of the rows below `count`. repeat(row, first) is told of each that is the same(first, row) as an
  // earlier one, and left out.
  template <typename HashOfRow, typename Same, typename Repeat>
  static FlatIndex Of(size_t count, HashOfRow hash_of, Same same, Repeat repeat) {
    constexpr size_t kAhead = 16;
    FlatIndex index(count);
    uint64_t hashes[kAhead];
    for (size_t start = 0; start < count; start += kAhead) {
      const size_t run = std::min(kAhead, count - start);
      for (size_t i = 0; i < run; ++i) index.Prefetch(hashes[i] = hash_of(static_cast<uint32_t>(start + i)));
      for (size_t i = 0; i < run; ++i) {
        const auto row = static_cast<uint32_t>(start + i);
        const uint32_t first = index.Insert(hashes[i], row, [&](uint32_t other) { return same(other, row); });
        if (first != row) repeat(row, first);
      }
    }
    return index;
  }

  // Adds `row` unless one `matches` already. Returns the row that is in the index afterwards.
  template <typename Matches>
  uint32_t Insert(uint64_t hash, uint32_t row, Matches matches) {
    Slot& slot = slots_[Probe(hash, matches)];
    if (slot.row == kNone) slot = {Tag(hash), row};
    return slot.row;
  }

 private:
  struct Slot {
    uint32_t tag = 0;
    uint32_t row = kNone;
  };

  static uint32_t Tag(uint64_t hash) { return static_cast<uint32_t>(hash >> 32); }

  template <typename Matches>
  size_t Probe(uint64_t hash, Matches matches) const {
    const size_t mask = slots_.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      const Slot& slot = slots_[at];
      if (slot.row == kNone || (slot.tag == Tag(hash) && matches(slot.row))) return at;
    }
  }

  std::vector<Slot> slots_;
};

}  // namespace assetc::tool
