// The one pool that all parallel work shares.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace assetc::tool {

class ThreadPool {
 public:
  // `threads` counts the caller, which always takes part. 0 means one per core that this process may use.
  explicit ThreadPool(unsigned threads = 0);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  unsigned Size() const { return size_; }

  // Calls body(0) to body(count - 1), started in that order, and returns when all have ended. Calls nest:
  // idle threads join the innermost loops. After an exception or an interrupt no further index starts, and
  // the exception is rethrown here.
  void ParallelFor(size_t count, const std::function<void(size_t)>& body);
  // The same for cheap items, in runs of up to `grain`: body(begin, end).
  void ParallelRanges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

  // For a loop's body that must wait: it helps with the loops inside its own until `ready`. Whoever makes
  // that true calls Wake.
  void HelpUntil(const std::function<bool()>& ready);
  void Wake();

 private:
  struct Loop;

  void Work();
  bool HelpOnce(std::unique_lock<std::mutex>& lock, const Loop* within);

  unsigned size_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> loops_;
  std::vector<std::thread> workers_;
  bool stopping_ = false;
};

}  // namespace assetc::tool
