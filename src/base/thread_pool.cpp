#include "base/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "base/error.h"

namespace assetc::tool {
namespace {

unsigned UsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

struct ThreadPool::Loop {
  static thread_local const Loop* current;

  const std::function<void(size_t)>& body;
  const size_t count;
  const Loop* const parent = current;
  std::atomic<size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr exception{};
  unsigned helpers = 0;  // Guarded by the pool's mutex.

  bool Inside(const Loop* outer) const {
    const Loop* loop = this;
    while (loop != nullptr && loop != outer) loop = loop->parent;
    return loop == outer;
  }

  void Drain() {
    const Loop* outer = std::exchange(current, this);
    try {
      for (size_t index = next++; index < count; index = next++) {
        ThrowIfInterrupted();
        body(index);
      }
    } catch (...) {
      next = count;
      if (!failed.exchange(true)) exception = std::current_exception();
    }
    current = outer;
  }
};

thread_local const ThreadPool::Loop* ThreadPool::Loop::current = nullptr;

ThreadPool::ThreadPool(unsigned threads) : size_(threads != 0 ? threads : UsableCores()) {
  for (unsigned i = 1; i < size_; ++i) workers_.emplace_back([this] { Work(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (!HelpOnce(lock, nullptr)) changed_.wait(lock);
  }
}

// A thread that waits for a loop helps only with the loops inside it. Other work could hold it up for long,
// and would run on top of the thread-local state of the item that it is in.
bool ThreadPool::HelpOnce(std::unique_lock<std::mutex>& lock, const Loop* within) {
  const auto found = std::find_if(loops_.rbegin(), loops_.rend(), [&](const Loop* loop) {
    return loop->next < loop->count && loop->Inside(within);
  });
  if (found == loops_.rend()) return false;
  Loop& loop = **found;
  ++loop.helpers;
  lock.unlock();
  loop.Drain();
  lock.lock();
  if (--loop.helpers == 0) changed_.notify_all();
  return true;
}

void ThreadPool::ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  Loop loop{body, count};
  if (count <= 1 || size_ == 1) {
    loop.Drain();
  } else {
    std::unique_lock lock(mutex_);
    loops_.push_back(&loop);
    lock.unlock();
    changed_.notify_all();
    loop.Drain();
    lock.lock();
    while (loop.helpers > 0) {
      if (!HelpOnce(lock, &loop)) changed_.wait(lock);
    }
    std::erase(loops_, &loop);
  }
  if (loop.exception) std::rethrow_exception(loop.exception);
}

void ThreadPool::HelpUntil(const std::function<bool()>& ready) {
  std::unique_lock lock(mutex_);
  while (!ready()) {
    if (!HelpOnce(lock, Loop::current)) changed_.wait(lock);
  }
}

void ThreadPool::Wake() {
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
}

void ThreadPool::ParallelRanges(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
  ParallelFor((count + grain - 1) / grain,
              [&](size_t run) { body(run * grain, std::min(count, (run + 1) * grain)); });
}

}  // namespace assetc::tool
