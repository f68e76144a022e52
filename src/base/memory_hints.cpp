#include "base/memory_hints.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <memory>

#include "base/thread_pool.h"

namespace assetc::tool {

void KeepFreedMemory() {
  // The values that glibc itself reaches, once it has freed a block that large.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

void Populate(void* memory, size_t size) {
  constexpr size_t kWorthACall = size_t{64} << 10;
  static const auto kPage = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  if (size >= kWorthACall && std::align(kPage, kPage, memory, size) != nullptr)
    madvise(memory, size / kPage * kPage, MADV_POPULATE_WRITE);
}

void Populate(void* memory, size_t size, ThreadPool& pool) {
  pool.ParallelRanges(size, size_t{512} << 10, [memory](size_t begin, size_t end) {
    Populate(static_cast<char*>(memory) + begin, end - begin);
  });
}

}  // namespace assetc::tool
