// Trees within any directed graph: shortest ways, and the ways that cannot be avoided. None uses recursion.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/flat_index.h"
#include "graph/components.h"

namespace assetc::tool {

struct Forest {
  std::vector<uint32_t> order;   // The vertices in it, each after its parent.
  std::vector<uint32_t> parent;  // By vertex. The top of a tree is its own, and one in no tree has kNone.

  bool Has(uint32_t vertex) const { return parent[vertex] != kNone; }
};

// Breadth first, so following parents gives a shortest way back to a start.
Forest WalkFrom(const Adjacency& graph, std::span<const uint32_t> starts, uint32_t max_depth = kNone);

// A vertex's parent is the nearest one that every way from the starts to it goes through.
Forest FindDominators(const Adjacency& graph, std::span<const uint32_t> starts);

// The fewest vertices that lead to all others: those that nothing leads to, and the lowest of each cycle that
// nothing else leads to. In rising order.
std::vector<uint32_t> FindTops(const Adjacency& graph, const Components& components);

}  // namespace assetc::tool
