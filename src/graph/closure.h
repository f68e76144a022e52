// What ships: the roots, and all that they lead to.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace assetc::tool {

// An .assetlist or a .worldassets.
inline bool IsList(const Catalog& catalog, uint32_t source) {
  return catalog.PlanOf(source).builder.View() == "list";
}

// Whether the closure goes on along this edge. A list that does not ship may still be named by another.
inline bool LeadsOn(const Catalog& catalog, const Edge& edge) {
  return edge.to != kNone &&
         (catalog[edge.to].ships || (edge.reference->need == sdk::Reference::Need::kListed &&
                                     IsList(catalog, catalog[edge.to].source)));
}

// What a person means by a path, name, GUID, glob or folder.
std::vector<uint32_t> NodesNamedBy(const Catalog& catalog, std::string_view text);
// The nodes that roots name. Reports each root that names none.
std::vector<uint32_t> ResolveRoots(const Catalog& catalog, const std::vector<Placed>& roots,
                                   Diagnostics& diagnostics);

// Calls visit(node) for each sub-asset of a source's own asset.
template <typename Visit>
void ForEachSubAsset(const Catalog& catalog, uint32_t node, Visit visit) {
  const uint32_t begin = catalog.FirstNode(catalog[node].source);
  const uint32_t end = catalog.FirstNode(catalog[node].source + 1);
  if (end - begin == 1 || !catalog[node].primary) return;
  for (uint32_t other = begin; other < end; ++other) {
    if (other != node) visit(other);
  }
}

// Calls visit(node) for all that must ship with a node: what it refers to, and its sub-assets.
template <typename Visit>
void ForEachNeed(const Graph& graph, uint32_t node, Visit visit) {
  const Catalog& catalog = graph.GetCatalog();
  for (const Edge& edge : graph.EdgesOf(node)) {
    if (LeadsOn(catalog, edge)) visit(edge.to);
  }
  ForEachSubAsset(catalog, node, visit);
}

// All that the roots need, in breadth-first order.
class Closure {
 public:
  // Starts from the project's roots or, if it has none, from everything that may ship.
  Closure(const Graph& graph, Diagnostics& diagnostics);

  // Follows the edges that a node has gained.
  void Revisit(uint32_t node);

  bool Reaches(uint32_t node) const { return reached_[node] != 0; }
  // A root that is only an input, such as a list, is reached and does not ship.
  bool Ships(uint32_t node) const { return Reaches(node) && graph_.GetCatalog()[node].ships; }
  const std::vector<uint32_t>& Reached() const { return order_; }
  const std::vector<uint32_t>& NamedRoots() const { return roots_; }

 private:
  void Reach(uint32_t node);
  void Grow(size_t next);

  const Graph& graph_;
  std::vector<uint32_t> roots_;
  std::vector<uint8_t> reached_;
  std::vector<uint32_t> order_;
};

struct PackGroups {
  std::vector<std::string> names{""};
  std::vector<uint32_t> of;     // By node. 0 is no group.
  std::vector<uint32_t> lists;  // Those that [[packs]] entries name, and that the closure does not reach.
};

// A group is the closure of a [[packs]] entry or a .dpack, short of other groups' roots. What several groups
// need goes to the group "shared".
PackGroups AssignPackGroups(const Graph& graph, const Closure& closure, Diagnostics& diagnostics);

}  // namespace assetc::tool
