// The questions of `assetc deps`. Each takes time in proportion to the graph, and gives a part of it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/view.h"

namespace assetc::tool {

struct Subgraph {
  struct Member {
    uint32_t vertex;
    uint32_t parent;  // The member that it was first reached from. One where the search began is its own.
    uint32_t depth;
    bool cut = false;  // The limit on depth hides more behind it.
  };

  std::vector<Member> members;    // Each after its parent.
  std::vector<View::Link> links;  // Between members, from the one that depends to the one that it depends on.
};

// All that `starts` lead to or, with `reverse`, all that leads to them.
Subgraph Explore(const View& view, std::span<const uint32_t> starts, bool reverse, uint32_t max_depth);

// The edges that a build follows to find what ships.
Adjacency ShippingEdges(const View& view);
// Where a product's reason to ship begins: at the project's roots or, if it has none, at what nothing needs.
std::vector<uint32_t> FindOrigins(const View& view, const Adjacency& shipping);
// Where to start so as to see the whole view: the origins of products, or the tops of the other kinds.
std::vector<uint32_t> FindEntrances(const View& view);

// A shortest chain to each target: from an origin for products, and from something else that ships for the
// other kinds. A target with no such chain is left out.
Subgraph ExplainTargets(const View& view, std::span<const uint32_t> targets);

// The sources that do not ship, and that nothing which ships is made from.
std::vector<uint32_t> FindUnused(const View& sources);

// These vertices and links, and the vertices that the links join, with no order among them.
Subgraph Gather(const View& view, std::span<const uint32_t> vertices, std::span<const View::Link> links);

}  // namespace assetc::tool
