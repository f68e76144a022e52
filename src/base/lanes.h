// A value for each thread, so that threads that add to one collection do not wait for each other.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>

namespace assetc::tool {

inline size_t ThreadNumber() {
  static std::atomic<size_t> threads{0};
  thread_local const size_t kNumber = threads++;
  return kNumber;
}

template <typename T>
class Lanes {
 public:
  // Calls use(value) with the calling thread's value. On a large machine a few threads share each.
  template <typename Use>
  auto WithOwn(Use use) {
    Lane& lane = lanes_[ThreadNumber() % lanes_.size()];
    const std::lock_guard lock(lane.mutex);
    return use(lane.value);
  }

  // No other call may be under way.
  template <typename Use>
  void ForEach(Use use) {
    for (Lane& lane : lanes_) use(lane.value);
  }

 private:
  struct Lane {
    std::mutex mutex;
    T value{};
    char apart[64]{};  // Keeps the next lane off this one's cache line.
  };

  std::array<Lane, 32> lanes_;
};

}  // namespace assetc::tool
