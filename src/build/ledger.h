// Which calls ran, and why. It outlives an attempt, so a build that starts over still reports all that it
// did.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/lanes.h"

namespace assetc::tool {

class Ledger {
 public:
  // With `explain` false, no reasons are worked out.
  explicit Ledger(bool explain) : explain_(explain) {}
  bool Explains() const { return explain_; }

  // Any thread may call it.
  void Add(const Hash& slot, std::string reason) {
    if (!explain_) return slots_.WithOwn([&](std::vector<uint64_t>& own) { own.push_back(slot.low); });
    const std::lock_guard lock(mutex_);
    reasons_.emplace(slot.low, std::move(reason));
  }

  // Until this is called, Find knows only the calls that were explained. The stages flag the others.
  void StartOver() {
    slots_.ForEach([&](std::vector<uint64_t>& slots) {
      for (const uint64_t slot : std::exchange(slots, {})) reasons_.emplace(slot, "");
    });
  }

  void Clear() {
    slots_.ForEach([](std::vector<uint64_t>& slots) { slots.clear(); });
    reasons_.clear();
  }

  bool Empty() const { return reasons_.empty(); }
  const std::string* Find(const Hash& slot) const {
    const auto found = reasons_.find(slot.low);
    return found != reasons_.end() ? &found->second : nullptr;
  }

 private:
  bool explain_;
  std::mutex mutex_;
  Lanes<std::vector<uint64_t>> slots_;
  std::unordered_map<uint64_t, std::string> reasons_;
};

}  // namespace assetc::tool
