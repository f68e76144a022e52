#include "graph/walk.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace assetc::tool {
namespace {

// Vertices numbered depth first. Number 0 stands above all the starts.
struct Preorder {
  std::vector<uint32_t> number_of;
  std::vector<uint32_t> vertex{kNone};
  std::vector<uint32_t> parent{0};

  Preorder(const Adjacency& graph, std::span<const uint32_t> starts) : number_of(graph.size(), kNone) {
    std::vector<std::pair<uint32_t, std::span<const uint32_t>>> open = {{0, starts}};
    while (!open.empty()) {
      auto& [from, targets] = open.back();
      if (targets.empty()) {
        open.pop_back();
        continue;
      }
      const uint32_t target = targets.front();
      targets = targets.subspan(1);
      if (number_of[target] != kNone) continue;
      number_of[target] = static_cast<uint32_t>(vertex.size());
      vertex.push_back(target);
      parent.push_back(from);
      open.emplace_back(number_of[target], graph.Of(target));
    }
  }
};

// The growing forest of Lengauer and Tarjan's algorithm, with path compression.
class SemiDominators {
 public:
  explicit SemiDominators(size_t count) : semi(count), ancestor_(count, kNone) {
    std::iota(semi.begin(), semi.end(), 0);
    least_ = semi;
  }

  void Link(uint32_t child, uint32_t parent) { ancestor_[child] = parent; }

  // Of those from here up to, but without, the top of its tree: the one with the lowest `semi`.
  uint32_t Least(uint32_t number) {
    for (uint32_t at = number; ancestor_[at] != kNone && ancestor_[ancestor_[at]] != kNone;
         at = ancestor_[at])
      path_.push_back(at);
    for (; !path_.empty(); path_.pop_back()) {
      const uint32_t at = path_.back();
      if (semi[least_[ancestor_[at]]] < semi[least_[at]]) least_[at] = least_[ancestor_[at]];
      ancestor_[at] = ancestor_[ancestor_[at]];
    }
    return least_[number];
  }

  std::vector<uint32_t> semi;

 private:
  std::vector<uint32_t> ancestor_;
  std::vector<uint32_t> least_;
  std::vector<uint32_t> path_;
};

}  // namespace

Forest WalkFrom(const Adjacency& graph, std::span<const uint32_t> starts, uint32_t max_depth) {
  Forest forest{{}, std::vector<uint32_t>(graph.size(), kNone)};
  const auto reach = [&](uint32_t vertex, uint32_t parent) {
    if (forest.Has(vertex)) return;
    forest.parent[vertex] = parent;
    forest.order.push_back(vertex);
  };
  for (const uint32_t start : starts) reach(start, start);
  size_t next = 0;
  for (uint32_t depth = 0; depth < max_depth && next < forest.order.size(); ++depth) {
    for (const size_t end = forest.order.size(); next < end; ++next) {
      for (const uint32_t target : graph.Of(forest.order[next])) reach(target, forest.order[next]);
    }
  }
  return forest;
}

Forest FindDominators(const Adjacency& graph, std::span<const uint32_t> starts) {
  const Preorder tree(graph, starts);
  const Adjacency sources = graph.Reversed();
  const auto count = static_cast<uint32_t>(tree.vertex.size());
  std::vector<bool> is_start(count);
  for (const uint32_t start : starts) is_start[tree.number_of[start]] = true;

  SemiDominators forest(count);
  std::vector<uint32_t>& semi = forest.semi;
  std::vector<uint32_t> dominator(count);
  std::vector<uint32_t> first_waiting(count, kNone);  // Lists of the numbers that have this one as `semi`.
  std::vector<uint32_t> next_waiting(count);
  for (uint32_t number = count - 1; number > 0; --number) {
    if (is_start[number]) semi[number] = 0;
    for (const uint32_t source : sources.Of(tree.vertex[number])) {
      if (tree.number_of[source] == kNone) continue;
      semi[number] = std::min(semi[number], semi[forest.Least(tree.number_of[source])]);
    }
    next_waiting[number] = std::exchange(first_waiting[semi[number]], number);
    const uint32_t parent = tree.parent[number];
    forest.Link(number, parent);
    for (uint32_t at = std::exchange(first_waiting[parent], kNone); at != kNone; at = next_waiting[at]) {
      const uint32_t least = forest.Least(at);
      dominator[at] = semi[least] < semi[at] ? least : parent;
    }
  }

  Forest result{{tree.vertex.begin() + 1, tree.vertex.end()}, std::vector<uint32_t>(graph.size(), kNone)};
  for (uint32_t number = 1; number < count; ++number) {
    if (dominator[number] != semi[number]) dominator[number] = dominator[dominator[number]];
    result.parent[tree.vertex[number]] = tree.vertex[dominator[number] != 0 ? dominator[number] : number];
  }
  return result;
}

std::vector<uint32_t> FindTops(const Adjacency& graph, const Components& components) {
  std::vector<bool> covered(components.members.size());
  for (uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
    for (const uint32_t target : graph.Of(vertex)) {
      if (components.of[target] != components.of[vertex]) covered[components.of[target]] = true;
    }
  }
  std::vector<uint32_t> tops;
  for (uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
    if (covered[components.of[vertex]]) continue;
    covered[components.of[vertex]] = true;
    tops.push_back(vertex);
  }
  return tops;
}

}  // namespace assetc::tool
