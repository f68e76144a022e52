// The shape of a project's product dependencies at a glance.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "graph/view.h"

namespace assetc::tool {

struct Tally {
  uint64_t count = 0;
  uint64_t bytes = 0;

  void Add(const Tally& more) { *this = {count + more.count, bytes + more.bytes}; }
};

struct Overview {
  struct Cycle {
    uint32_t size;               // How many assets lead to each other.
    std::vector<uint32_t> loop;  // One shortest way round, with its first vertex again at the end.
  };

  Tally all;
  Tally shipped;
  uint64_t references = 0;
  std::vector<uint32_t> origins;                          // See FindOrigins.
  std::vector<std::pair<std::string_view, Tally>> types;  // Of what ships, largest first.
  std::vector<std::pair<uint32_t, Tally>> heaviest;       // An asset with all that ships only through it.
  std::vector<Cycle> cycles;                              // Largest first.
};

Overview Survey(const View& products, ThreadPool& pool);

}  // namespace assetc::tool
