#include "graph/components.h"

#include <algorithm>
#include <numeric>

#include "base/flat_index.h"
#include "base/text.h"

namespace assetc::tool {

Adjacency Adjacency::Reversed() const {
  Adjacency reversed{std::vector<uint32_t>(first.size()), std::vector<uint32_t>(to.size())};
  for (const uint32_t target : to) ++reversed.first[target];
  std::partial_sum(reversed.first.begin(), reversed.first.end(), reversed.first.begin());
  for (uint32_t vertex = size(); vertex-- > 0;) {
    for (const uint32_t target : Of(vertex)) reversed.to[--reversed.first[target]] = vertex;
  }
  return reversed;
}

// Tarjan's algorithm.
Components FindComponents(const Adjacency& graph) {
  struct Frame {
    uint32_t vertex;
    uint32_t edge;
    uint32_t number;
  };
  Components result{std::vector<uint32_t>(graph.size(), kNone), {}};
  std::vector<uint32_t> low(graph.size(), kNone);
  std::vector<uint32_t> open;
  std::vector<Frame> frames;
  uint32_t visited = 0;
  const auto enter = [&](uint32_t vertex) {
    frames.push_back({vertex, graph.first[vertex], visited});
    low[vertex] = visited++;
    open.push_back(vertex);
  };
  for (uint32_t start = 0; start < graph.size(); ++start) {
    if (low[start] == kNone) enter(start);
    while (!frames.empty()) {
      Frame& frame = frames.back();
      if (frame.edge < graph.first[frame.vertex + 1]) {
        const uint32_t target = graph.to[frame.edge];
        if (low[target] == kNone) {
          enter(target);
          continue;
        }
        if (result.of[target] == kNone) low[frame.vertex] = std::min(low[frame.vertex], low[target]);
        ++frame.edge;
        continue;
      }
      if (low[frame.vertex] == frame.number) {
        for (; result.of[frame.vertex] == kNone; open.pop_back()) {
          result.of[open.back()] = result.members.size();
          result.members.to.push_back(open.back());
        }
        result.members.EndVertex();
      }
      frames.pop_back();
    }
  }
  return result;
}

std::vector<std::vector<uint32_t>> FindLoops(const Adjacency& graph, const Components& components) {
  std::vector<std::vector<uint32_t>> loops;
  std::vector<uint32_t> came_from(graph.size(), kNone);
  std::vector<uint32_t> queue;
  for (uint32_t component = 0; component < components.members.size(); ++component) {
    const uint32_t start = std::ranges::min(components.members.Of(component));
    queue.assign(1, start);
    for (size_t next = 0; next < queue.size() && came_from[start] == kNone; ++next) {
      for (const uint32_t target : graph.Of(queue[next])) {
        if (components.of[target] != component || came_from[target] != kNone) continue;
        came_from[target] = queue[next];
        queue.push_back(target);
      }
    }
    if (came_from[start] == kNone) continue;
    std::vector<uint32_t>& loop = loops.emplace_back(1, start);
    do {
      loop.push_back(came_from[loop.back()]);
    } while (loop.back() != start);
    std::ranges::reverse(loop);
  }
  return loops;
}

std::string DescribeLoop(const std::vector<uint32_t>& loop,
                         const std::function<std::string(uint32_t)>& name) {
  constexpr size_t kAtEachEnd = 10;
  std::string text = name(loop[0]);
  for (size_t i = 1; i < loop.size(); ++i) {
    if (i == kAtEachEnd && loop.size() > 3 * kAtEachEnd) {
      text += " -> (" + Counted(loop.size() - 2 * kAtEachEnd, "other") + ")";
      i = loop.size() - kAtEachEnd;
    }
    text += " -> " + name(loop[i]);
  }
  return text;
}

}  // namespace assetc::tool
