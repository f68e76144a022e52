// Many globs, asked about one path at a time, at a cost that hardly grows with their number.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "project/glob.h"

namespace assetc::tool {

class GlobSet {
 public:
  struct Member {
    Glob glob;
    uint32_t label = 0;  // Several globs may have the same.
  };

  GlobSet() = default;
  explicit GlobSet(std::vector<Member> members);

  bool empty() const { return members_.empty(); }
  bool MatchesAny(std::string_view path) const;
  // Sets `labels` to those of the globs that match, each once and in rising order.
  void Match(std::string_view path, std::vector<uint32_t>& labels) const;

 private:
  // Calls `visit` with each member that may match, perhaps twice, until it returns true.
  template <typename Visit>
  bool AnyCandidate(std::string_view path, Visit visit) const;
  size_t FilterSlot(uint64_t key) const;

  std::vector<Member> members_;
  // A glob is filed under a few bytes that each of its matches holds, and is tried only on paths that do.
  std::unordered_map<uint64_t, std::vector<uint32_t>> by_key_;
  std::vector<uint8_t> filter_;  // Spares nearly all look-ups of keys that are not there.
  std::vector<uint32_t> unfiled_;
};

}  // namespace assetc::tool
