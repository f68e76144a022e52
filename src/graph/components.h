// Cycles and order in any directed graph, without recursion.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace assetc::tool {

// Filled vertex by vertex: add its edges to `to`, then call EndVertex.
struct Adjacency {
  std::vector<uint32_t> first{0};
  std::vector<uint32_t> to;

  void EndVertex() { first.push_back(static_cast<uint32_t>(to.size())); }
  uint32_t size() const { return static_cast<uint32_t>(first.size() - 1); }
  std::span<const uint32_t> Of(uint32_t vertex) const {
    return {to.data() + first[vertex], to.data() + first[vertex + 1]};
  }
  Adjacency Reversed() const;
};

// The strongly connected components. Each comes after all that it leads to.
struct Components {
  std::vector<uint32_t> of;  // By vertex.
  Adjacency members;         // By component.
};

Components FindComponents(const Adjacency& graph);

// For each component with a cycle, the shortest loop from its lowest vertex back to that vertex.
std::vector<std::vector<uint32_t>> FindLoops(const Adjacency& graph, const Components& components);
// "a -> b -> a", with the middle of a long loop left out.
std::string DescribeLoop(const std::vector<uint32_t>& loop, const std::function<std::string(uint32_t)>& name);

}  // namespace assetc::tool
