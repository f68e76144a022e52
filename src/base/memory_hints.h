// Hints that spare waits for memory: a page fault for each 4 KiB of a new array, or a cache miss for each
// record.
#pragma once

#include <cstddef>
#include <vector>

namespace assetc::tool {

class ThreadPool;

// Past this many bytes, the processor has noticed the run by itself.
inline constexpr size_t kWorthPrefetching = 1024;

// Starts to load these bytes into the processor's cache.
inline void FetchSoon(const void* memory, size_t size = 1) {
  for (size_t at = 0; at < size && at < kWorthPrefetching; at += 64) {
    __builtin_prefetch(static_cast<const char*>(memory) + at);
    asm volatile("");  // GCC removes a loop that only prefetches.
  }
}

// Makes the allocator reuse large blocks, which it would return to the kernel and fault in again for each
// job.
void KeepFreedMemory();

// Asks the kernel for the pages of memory that is about to be written. It is only a hint.
void Populate(void* memory, size_t size);
void Populate(void* memory, size_t size, ThreadPool& pool);

// With a pool, all of its threads ask.
template <typename T, typename... Pool>
void ResizeLarge(std::vector<T>& array, size_t size, Pool&... pool) {
  array.reserve(size);
  Populate(array.data() + array.size(), (size - array.size()) * sizeof(T), pool...);
  array.resize(size);
}

}  // namespace assetc::tool
