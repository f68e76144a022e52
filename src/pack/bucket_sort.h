// Sorting in linear time, for rows whose keys are hashes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace assetc::tool {

// Sorts by `key`, which gives a uint64_t, and then by `tie`. Keys that are not spread evenly only cost time.
template <typename Row, typename Key, typename Tie>
void BucketSort(std::span<Row> rows, Key key, Tie tie) {
  const auto less = [&](const Row& a, const Row& b) {
    return key(a) != key(b) ? key(a) < key(b) : tie(a, b);
  };
  if (rows.size() < 2) return;
  const int shift = std::countl_zero(uint64_t{rows.size()}) + 1;
  std::vector<uint32_t> next((UINT64_MAX >> shift) + 1);
  for (const Row& row : rows) ++next[key(row) >> shift];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});
  for (const Row& row : std::vector<Row>(rows.begin(), rows.end())) rows[next[key(row) >> shift]++] = row;
  uint32_t begin = 0;
  for (const uint32_t end : next) {
    if (end - begin > 1) std::sort(rows.begin() + begin, rows.begin() + end, less);
    begin = end;
  }
}

}  // namespace assetc::tool
