// The product dependencies: each reference, resolved to the nodes that it finds.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/catalog.h"

namespace assetc::tool {

struct Edge {
  const ReferenceRecord* reference;
  uint32_t to;  // kNone if the reference found nothing.
};

class Graph {
 public:
  Graph(const Catalog& catalog, ThreadPool& pool);

  // Takes in the references that ProcessJob added to a node. False if there are none.
  bool Update(uint32_t node);

  std::span<const Edge> EdgesOf(uint32_t node) const { return edges_of_[node]; }
  const Catalog& GetCatalog() const { return catalog_; }

 private:
  void Resolve(uint32_t node, const ProductRecord& product, std::vector<uint32_t>& scratch,
               std::vector<Edge>& edges) const;

  const Catalog& catalog_;
  std::vector<std::span<const Edge>> edges_of_;
  std::vector<std::vector<Edge>> blocks_;
};

}  // namespace assetc::tool
