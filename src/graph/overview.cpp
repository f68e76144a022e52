#include "graph/overview.h"

#include <algorithm>
#include <unordered_map>

#include "base/trace.h"
#include "graph/queries.h"
#include "graph/walk.h"

namespace assetc::tool {
namespace {

// Returns what each vertex adds to the build.
std::vector<Tally> CountAssets(const View& view, Overview& overview) {
  std::vector<Tally> own(view.Edges().size());
  std::unordered_map<std::string_view, Tally> types;
  for (uint32_t node = 0; node < view.GetCatalog().size(); ++node) {
    view.GetCatalog().ReadAhead(view.SourceOf(node), 256);
    const View::Vertex vertex = view[node];
    overview.all.Add({1, vertex.size});
    if (vertex.state != View::State::kShips) continue;
    own[node] = {1, vertex.size};
    overview.shipped.Add(own[node]);
    types[vertex.type].Add(own[node]);
  }
  overview.types.assign(types.begin(), types.end());
  std::ranges::sort(overview.types, {},
                    [](const auto& type) { return std::pair(~type.second.bytes, type.first); });
  return own;
}

std::vector<Overview::Cycle> ListCycles(const Adjacency& edges) {
  const Components components = FindComponents(edges);
  std::vector<Overview::Cycle> cycles;
  for (std::vector<uint32_t>& loop : FindLoops(edges, components))
    cycles.push_back(
        {static_cast<uint32_t>(components.members.Of(components.of[loop[0]]).size()), std::move(loop)});
  std::ranges::sort(cycles, {},
                    [](const Overview::Cycle& cycle) { return std::pair(~cycle.size, cycle.loop[0]); });
  return cycles;
}

// The size of all that each asset leads to would take quadratic time, and count shared assets many times
// over.
void FindHeaviest(Forest dominators, std::vector<Tally> tallies, Overview& overview) {
  constexpr size_t kListed = 10;
  std::vector<uint32_t>& order = dominators.order;
  for (size_t i = order.size(); i-- > 0;) {
    if (const uint32_t parent = dominators.parent[order[i]]; parent != order[i])
      tallies[parent].Add(tallies[order[i]]);
  }
  std::vector<uint32_t> heaviest(std::min(kListed, order.size()));
  const auto rank = [&](uint32_t vertex) { return std::pair(~tallies[vertex].bytes, vertex); };
  std::ranges::partial_sort_copy(order, heaviest, {}, rank, rank);
  for (const uint32_t vertex : heaviest) overview.heaviest.emplace_back(vertex, tallies[vertex]);
}

}  // namespace

Overview Survey(const View& products, ThreadPool& pool) {
  const TraceSpan span("overview");
  Overview overview;
  overview.references = products.Edges().to.size();
  Forest dominators;
  std::vector<Tally> own;
  const std::function<void()> parts[] = {[&] {
                                           const Adjacency shipping = ShippingEdges(products);
                                           overview.origins = FindOrigins(products, shipping);
                                           dominators = FindDominators(shipping, overview.origins);
                                         },
                                         [&] { own = CountAssets(products, overview); },
                                         [&] { overview.cycles = ListCycles(products.Edges()); }};
  pool.ParallelFor(std::size(parts), [&](size_t part) { parts[part](); });
  FindHeaviest(std::move(dominators), std::move(own), overview);
  return overview;
}

}  // namespace assetc::tool
