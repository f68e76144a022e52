// Hints to the C library's allocator. They change speed and nothing else.
#pragma once

#include <cstddef>

namespace assetc::tool {

// Has about this much of the calling thread's next allocations backed by huge pages, where the kernel offers
// them on request. Page faults are otherwise a quarter of a large rebuild.
void ExpectAllocations(size_t bytes);

// The same for memory that is allocated and not yet touched.
void PreferHugePages(void* memory, size_t bytes);

}  // namespace assetc::tool
