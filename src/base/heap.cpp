#include "base/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

namespace assetc::tool {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

}  // namespace

void PreferHugePages(void* memory, size_t bytes) {
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void ExpectAllocations(size_t bytes) {
  // Blocks of this size come from the heap, and stay part of it when they are freed.
  constexpr size_t kBlock = size_t{30} << 20;
  if (bytes < kBlock / 2) return;
  bytes = std::min(bytes, size_t{1} << 30);
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(kBlock + kHugePage));
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(bytes + 2 * kBlock));
  std::vector<void*> blocks;
  blocks.reserve(bytes / kBlock + 1);
  while (blocks.size() < blocks.capacity()) PreferHugePages(blocks.emplace_back(std::malloc(kBlock)), kBlock);
  std::ranges::for_each(blocks, [](void* block) { std::free(block); });
}

}  // namespace assetc::tool
