// Memory for many small things that all die together.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace assetc::tool {

class Arena {
 public:
  // Aligned to 8 bytes, and never moved. Any thread may call these.
  char* Allocate(size_t size) {
    size = (size + 7) & ~size_t{7};
    const std::lock_guard lock(mutex_);
    if (size > left_) {
      left_ = std::max(size, size_t{4096} << std::min<size_t>(blocks_.size(), 10));
      next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(left_)).get();
    }
    left_ -= size;
    next_ += size;
    return next_ - size;
  }

  std::string_view Keep(std::string_view bytes) {
    if (bytes.empty()) return {};
    return {static_cast<char*>(std::memcpy(Allocate(bytes.size()), bytes.data(), bytes.size())),
            bytes.size()};
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace assetc::tool
