// Decides which pack stores which bytes. The plan depends only on the manifest, and a small change to the
// manifest makes a small change to the plan.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "pack/manifest.h"

namespace assetc::tool {

// One run of bytes to store, however many assets have them.
struct Member {
  uint64_t key = 0;    // Its place in its trie. The low half is a hash of the owner's GUID.
  uint32_t asset = 0;  // The owner.
  uint32_t weight = 0;
};

struct PlannedPack {
  std::string name;
  uint32_t first = 0;  // Into PackPlan::members.
  uint32_t count = 0;
  uint64_t weight = 0;
};

struct PackPlan {
  std::vector<PlannedPack> packs;
  std::vector<Member> members;      // Pack by pack, in the order stored.
  std::vector<uint32_t> member_of;  // For each asset.

  std::span<const Member> Members(const PlannedPack& pack) const {
    return std::span(members).subspan(pack.first, pack.count);
  }
};

// An asset of this size has a pack to itself.
inline constexpr uint64_t kOwnPackBytes = uint64_t{8} << 20;

PackPlan PlanPacks(const Manifest& manifest, ThreadPool& pool);

}  // namespace assetc::tool
