// Source dependencies: the files whose change runs a source's jobs again, followed transitively.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "graph/catalog.h"
#include "graph/components.h"

namespace assetc::tool {

// Its vertices are the sources, and then one for each distinct wildcard and each target that is no source.
class SourceGraph {
 public:
  explicit SourceGraph(const Catalog& catalog);

  bool Empty() const { return graph_.to.empty(); }
  const Adjacency& Edges() const { return graph_; }
  // Null for a source.
  const SourceDependencyRecord* Other(uint32_t vertex) const;

  // Reports each loop of paths and GUIDs that one of `starts` leads to. Wildcards may match each other
  // freely.
  void ReportLoops(const std::vector<uint32_t>& starts, Diagnostics& diagnostics) const;
  // For each source, a hash over all that it leads to, from each file's own.
  std::vector<Hash> Digests(const std::function<Hash(std::string_view path)>& hash_of_file) const;
  // The vertices that `starts` lead to, nearest first.
  std::vector<uint32_t> Reachable(const std::vector<uint32_t>& starts) const;

 private:
  const Catalog& catalog_;
  Adjacency graph_;
  std::vector<const SourceDependencyRecord*> others_;
};

// The job dependencies, by the catalog's job numbers. Edge i of a job is its dependency i. One that names no
// job leads to the last vertex, which stands for nothing.
Adjacency ResolveJobDependencies(const Catalog& catalog);
// "PATH", or "PATH [KEY]" for a job with a key.
std::string JobName(const Catalog& catalog, uint32_t job);

}  // namespace assetc::tool
