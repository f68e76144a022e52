// Memory for many small things that all die together.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/lanes.h"
#include "base/memory_hints.h"

namespace assetc::tool {

class Arena {
 public:
  // Aligned to 8 bytes, and never moved. Any thread may call these.
  char* Allocate(size_t size) {
    size = (size + 7) & ~size_t{7};
    return lanes_.WithOwn([size](Blocks& own) {
      if (size > own.left) {
        own.left = std::max(size, size_t{4096} << std::min<size_t>(own.blocks.size(), 8));
        own.next = own.blocks.emplace_back(std::make_unique_for_overwrite<char[]>(own.left)).get();
        Populate(own.next, own.left);
      }
      own.left -= size;
      own.next += size;
      return own.next - size;
    });
  }

  std::string_view Keep(std::string_view bytes) {
    if (bytes.empty()) return {};
    return {static_cast<char*>(std::memcpy(Allocate(bytes.size()), bytes.data(), bytes.size())),
            bytes.size()};
  }

 private:
  struct Blocks {
    std::vector<std::unique_ptr<char[]>> blocks;
    char* next = nullptr;
    size_t left = 0;
  };

  Lanes<Blocks> lanes_;
};

}  // namespace assetc::tool
