// Large arrays without a page fault for each 4 KiB of them, which would take longer than filling them.
#pragma once

#include <cstddef>
#include <vector>

namespace assetc::tool {

class ThreadPool;

// Asks the kernel for the pages of memory that is about to be written. It is only a hint.
void Populate(void* memory, size_t size);
void Populate(void* memory, size_t size, ThreadPool& pool);

template <typename T>
void ResizeLarge(std::vector<T>& array, size_t size, ThreadPool& pool) {
  array.reserve(size);
  Populate(array.data() + array.size(), (size - array.size()) * sizeof(T), pool);
  array.resize(size);
}

}  // namespace assetc::tool
