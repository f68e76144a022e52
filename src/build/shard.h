// Splits jobs among machines that never talk to each other: each works out the same split, and takes its
// share.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "base/hash.h"

namespace assetc::tool {

struct Shard {
  uint32_t index = 0;
  uint32_t count = 1;

  // "I/N", or "auto" or "auto/N", which ask the scheduler's environment. Throws a UsageError.
  static Shard Parse(std::string_view text);
};

// Jobs that have to stay together.
struct JobGroup {
  Hash id;
  uint64_t microseconds = 0;
  std::vector<uint32_t> jobs{};
};

class Sharder {
 public:
  explicit Sharder(Shard shard) : index_(shard.index), loads_(shard.count) {}

  // The jobs of this shard. The costliest group goes first, to the shard with the least. A group that an
  // earlier platform had stays where it was, because its result may serve both.
  std::vector<uint32_t> Take(std::vector<JobGroup> groups);

 private:
  uint32_t index_;
  std::vector<uint64_t> loads_;
  std::map<Hash, uint32_t> placed_;
};

}  // namespace assetc::tool
