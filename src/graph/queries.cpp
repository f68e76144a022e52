#include "graph/queries.h"

#include <algorithm>

#include "base/trace.h"
#include "graph/walk.h"

namespace assetc::tool {
namespace {

// Adds the vertices of a forest that are `wanted`, as their parents must be. Returns each vertex's member.
template <typename Wanted>
std::vector<uint32_t> AddMembers(const Forest& forest, Wanted wanted, Subgraph& subgraph) {
  std::vector<uint32_t> member_of(forest.parent.size(), kNone);
  for (const uint32_t vertex : forest.order) {
    if (!wanted(vertex)) continue;
    member_of[vertex] = static_cast<uint32_t>(subgraph.members.size());
    const uint32_t parent = member_of[forest.parent[vertex]];
    subgraph.members.push_back(
        {vertex, parent, forest.parent[vertex] == vertex ? 0 : subgraph.members[parent].depth + 1});
  }
  return member_of;
}

// Adds each edge between two members that keep(from, to) accepts.
template <typename Keep>
void AddLinks(const View& view, const std::vector<uint32_t>& member_of, Keep keep, Subgraph& subgraph) {
  const Adjacency& edges = view.Edges();
  for (uint32_t from = 0; from < subgraph.members.size(); ++from) {
    const uint32_t vertex = subgraph.members[from].vertex;
    for (uint32_t edge = edges.first[vertex]; edge < edges.first[vertex + 1]; ++edge) {
      const uint32_t to = member_of[edges.to[edge]];
      if (to != kNone && keep(from, to)) subgraph.links.push_back({from, to, view.PositionOf(edge)});
    }
  }
}

}  // namespace

Subgraph Explore(const View& view, std::span<const uint32_t> starts, bool reverse, uint32_t max_depth) {
  const TraceSpan span("explore");
  const Adjacency reversed = reverse ? view.Edges().Reversed() : Adjacency();
  const Adjacency& edges = reverse ? reversed : view.Edges();
  const Forest forest = WalkFrom(edges, starts, max_depth);
  Subgraph subgraph;
  subgraph.members.reserve(forest.order.size());
  subgraph.links.reserve(edges.to.size());
  const std::vector<uint32_t> member_of = AddMembers(
      forest, [](uint32_t) { return true; }, subgraph);
  for (Subgraph::Member& member : subgraph.members)
    member.cut = member.depth == max_depth && !edges.Of(member.vertex).empty();
  const auto shown = [&](uint32_t from, uint32_t to) { return !subgraph.members[reverse ? to : from].cut; };
  AddLinks(view, member_of, shown, subgraph);
  return subgraph;
}

Adjacency ShippingEdges(const View& view) {
  const Adjacency& all = view.Edges();
  const uint32_t nodes = view.GetCatalog().size();
  const Closure& closure = view.GetKnowledge().closure;
  Adjacency edges;
  edges.first.reserve(all.first.size());
  edges.to.reserve(all.to.size());
  for (uint32_t vertex = 0; vertex < all.size(); ++vertex) {
    for (const uint32_t target : all.Of(vertex)) {
      if (closure.Reaches(vertex) && target < nodes && closure.Reaches(target)) edges.to.push_back(target);
    }
    edges.EndVertex();
  }
  return edges;
}

std::vector<uint32_t> FindOrigins(const View& view, const Adjacency& shipping) {
  if (view.GetCatalog().GetSources().GetProject().roots) return view.GetKnowledge().closure.NamedRoots();
  std::vector<uint32_t> tops = FindTops(shipping, FindComponents(shipping));
  std::erase_if(tops, [&](uint32_t vertex) { return !view.Ships(vertex); });
  return tops;
}

std::vector<uint32_t> FindEntrances(const View& view) {
  if (view.GetKind() == View::Kind::kProduct) return FindOrigins(view, ShippingEdges(view));
  std::vector<uint32_t> tops = FindTops(view.Edges(), FindComponents(view.Edges()));
  std::erase_if(tops, [&](uint32_t vertex) { return view.Edges().Of(vertex).empty(); });
  return tops;
}

Subgraph ExplainTargets(const View& view, std::span<const uint32_t> targets) {
  const TraceSpan span("why");
  std::vector<bool> wanted(view.Edges().size());
  for (const uint32_t target : targets) wanted[target] = true;
  Forest forest;
  if (view.GetKind() == View::Kind::kProduct) {
    const Adjacency shipping = ShippingEdges(view);
    forest = WalkFrom(shipping, FindOrigins(view, shipping));
  } else {
    std::vector<uint32_t> starts;
    for (uint32_t vertex = 0; vertex < wanted.size(); ++vertex) {
      if (!wanted[vertex] && view.Ships(vertex)) starts.push_back(vertex);
    }
    forest = WalkFrom(view.Edges(), starts);
  }
  for (size_t i = forest.order.size(); i-- > 0;) {
    if (wanted[forest.order[i]]) wanted[forest.parent[forest.order[i]]] = true;
  }
  Subgraph chains;
  const auto member_of = AddMembers(
      forest, [&](uint32_t vertex) -> bool { return wanted[vertex]; }, chains);
  AddLinks(
      view, member_of, [&](uint32_t from, uint32_t to) { return chains.members[to].parent == from; }, chains);
  return chains;
}

std::vector<uint32_t> FindUnused(const View& sources) {
  const TraceSpan span("unused");
  const Catalog& catalog = sources.GetCatalog();
  const Knowledge& knowledge = sources.GetKnowledge();
  const uint32_t count = catalog.GetSources().size();
  Adjacency inputs;
  inputs.first.reserve(sources.Edges().first.size());
  for (uint32_t vertex = 0; vertex < sources.Edges().size(); ++vertex) {
    const std::span<const uint32_t> reads = sources.Edges().Of(vertex);
    // A list reads every script to find the names that it holds, and is not made from any of them.
    if (!reads.empty() && (vertex >= count || !IsList(catalog, vertex)))
      inputs.to.insert(inputs.to.end(), reads.begin(), reads.end());
    for (uint32_t job = catalog.FirstJob(std::min(vertex, count));
         job < catalog.FirstJob(std::min(vertex + 1, count)); ++job) {
      for (const uint32_t other : knowledge.job_dependencies.Of(job)) {
        if (other < catalog.Jobs().size()) inputs.to.push_back(catalog.Jobs()[other].source);
      }
    }
    inputs.EndVertex();
  }
  std::vector<uint32_t> reached;
  for (const uint32_t node : knowledge.closure.Reached()) reached.push_back(catalog[node].source);
  const Forest used = WalkFrom(inputs, reached);

  const std::vector<SourceRoot>& folders = catalog.GetSources().GetProject().source_roots;
  std::vector<uint32_t> unused;
  for (uint32_t source = 0; source < count; ++source) {
    if (!used.Has(source) && folders[catalog.GetSources()[source].root].only_file.empty())
      unused.push_back(source);
  }
  return unused;
}

Subgraph Gather(const View& view, std::span<const uint32_t> vertices, std::span<const View::Link> links) {
  Subgraph subgraph;
  std::vector<uint32_t> member_of(view.Edges().size(), kNone);
  const auto member = [&](uint32_t vertex) {
    if (member_of[vertex] == kNone) {
      member_of[vertex] = static_cast<uint32_t>(subgraph.members.size());
      subgraph.members.push_back({vertex, member_of[vertex], 0});
    }
    return member_of[vertex];
  };
  for (const uint32_t vertex : vertices) member(vertex);
  for (const View::Link& link : links)
    subgraph.links.push_back({member(link.from), member(link.to), link.position});
  return subgraph;
}

}  // namespace assetc::tool
