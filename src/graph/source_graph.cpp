#include "graph/source_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace assetc::tool {
namespace {

using SourceBy = sdk::SourceDependency::By;

uint32_t SourceNamedBy(const Sources& sources, const SourceDependencyRecord& dependency) {
  if (dependency.by == SourceBy::kPath) return sources.Find(dependency.target.View());
  Guid guid;
  return dependency.by == SourceBy::kGuid && ParseGuid(dependency.target.View(), &guid) ? sources.Find(guid)
                                                                                        : kNone;
}

void Accumulate(Hash& sum, const Hash& part) {
  sum.low += part.low;
  sum.high += part.high;
}

}  // namespace

SourceGraph::SourceGraph(const Catalog& catalog) : catalog_(catalog) {
  const Sources& sources = catalog.GetSources();
  std::map<std::pair<SourceBy, std::string_view>, uint32_t> numbers;
  graph_.first.reserve(sources.size() + 1);
  for (uint32_t source = 0; source < sources.size(); ++source) {
    if (!catalog.Has(source, kHasSourceDependencies)) {
      graph_.EndVertex();
      continue;
    }
    for (const SourceDependencyRecord& dependency : catalog.PlanOf(source).source_dependencies) {
      uint32_t target = SourceNamedBy(sources, dependency);
      if (target == kNone) {
        const auto [at, added] = numbers.emplace(std::pair(dependency.by, dependency.target.View()),
                                                 sources.size() + static_cast<uint32_t>(others_.size()));
        if (added) others_.push_back(&dependency);
        target = at->second;
      }
      graph_.to.push_back(target);
    }
    graph_.EndVertex();
  }
  for (const SourceDependencyRecord* other : others_) {
    if (other->by == SourceBy::kWildcard) {
      const std::vector<uint32_t>& matches = sources.Matching(Glob::Wildcard(other->target.View()));
      graph_.to.insert(graph_.to.end(), matches.begin(), matches.end());
    }
    graph_.EndVertex();
  }
}

const SourceDependencyRecord* SourceGraph::Other(uint32_t vertex) const {
  const uint32_t sources = catalog_.GetSources().size();
  return vertex < sources ? nullptr : others_[vertex - sources];
}

std::vector<uint32_t> SourceGraph::Reachable(const std::vector<uint32_t>& starts) const {
  std::vector<bool> seen(graph_.size());
  std::vector<uint32_t> order;
  const auto expand = [&](uint32_t vertex) {
    for (const uint32_t target : graph_.Of(vertex)) {
      if (!seen[target]) order.push_back(target);
      seen[target] = true;
    }
  };
  std::ranges::for_each(starts, expand);
  for (size_t next = 0; next < order.size(); ++next) expand(order[next]);
  return order;
}

void SourceGraph::ReportLoops(const std::vector<uint32_t>& starts, Diagnostics& diagnostics) const {
  const Sources& sources = catalog_.GetSources();
  Adjacency named = graph_;
  std::fill(named.first.begin() + sources.size(), named.first.end(), named.first[sources.size()]);
  const std::vector<std::vector<uint32_t>> loops = FindLoops(named, FindComponents(named));
  if (loops.empty()) return;
  std::vector<uint32_t> reachable = Reachable(starts);
  std::ranges::sort(reachable);
  for (const std::vector<uint32_t>& loop : loops) {
    if (!std::ranges::binary_search(reachable, loop[0])) continue;
    const std::span<const uint32_t> targets = graph_.Of(loop[0]);
    const auto step = static_cast<size_t>(std::ranges::find(targets, loop[1]) - targets.begin());
    diagnostics.push_back(
        {Severity::kError, sources.Shown(sources[loop[0]]),
         catalog_.PlanOf(loop[0]).source_dependencies[step].position,
         "these sources depend on each other in a loop: " +
             DescribeLoop(loop, [&](uint32_t source) { return std::string(sources[source].path); })});
  }
}

std::vector<Hash> SourceGraph::Digests(const std::function<Hash(std::string_view)>& hash_of_file) const {
  const Sources& sources = catalog_.GetSources();
  const Components components = FindComponents(graph_);
  std::vector<bool> wanted(graph_.size());
  for (const uint32_t target : graph_.to) wanted[target] = true;

  // Sums, because the order within a component depends on unrelated sources.
  std::vector<Hash> of_component(components.members.size());
  std::vector<Hash> of_source(sources.size());
  for (uint32_t component = 0; component < components.members.size(); ++component) {
    Hash sum;
    for (const uint32_t vertex : components.members.Of(component)) {
      for (const uint32_t target : graph_.Of(vertex)) {
        if (components.of[target] != component) Accumulate(sum, of_component[components.of[target]]);
      }
      const SourceDependencyRecord* other = Other(vertex);
      if (!wanted[vertex] || (other != nullptr && other->by != SourceBy::kPath)) continue;
      const std::string_view path = other != nullptr ? other->target.View() : sources[vertex].path;
      Accumulate(sum, KeyHasher().Add(path).Add(hash_of_file(path)).Finish());
    }
    of_component[component] = KeyHasher().Add(sum).Finish();
  }
  for (uint32_t source = 0; source < sources.size(); ++source) {
    for (const uint32_t target : graph_.Of(source))
      Accumulate(of_source[source], of_component[components.of[target]]);
  }
  return of_source;
}

Adjacency ResolveJobDependencies(const Catalog& catalog) {
  const auto nothing = static_cast<uint32_t>(catalog.Jobs().size());
  const auto find = [&](const JobDependencyRecord& dependency) {
    const uint32_t source = catalog.GetSources().Find(dependency.source.View());
    if (source == kNone) return nothing;
    for (uint32_t job = catalog.FirstJob(source); job < catalog.FirstJob(source + 1); ++job) {
      // Any job of a source that failed stands for the failure.
      if (catalog.Jobs()[job].record->key.View() == dependency.job.View() || catalog.PlanOf(source).failed)
        return job;
    }
    return nothing;
  };
  Adjacency graph;
  graph.first.reserve(nothing + 2);
  for (const Catalog::JobEntry& job : catalog.Jobs()) {
    if (catalog.Has(job.source, kHasJobDependencies)) {
      for (const JobDependencyRecord& dependency : job.record->dependencies)
        graph.to.push_back(find(dependency));
    }
    graph.EndVertex();
  }
  graph.EndVertex();
  return graph;
}

std::string JobName(const Catalog& catalog, uint32_t job) {
  const Catalog::JobEntry& entry = catalog.Jobs()[job];
  const std::string_view path = catalog.GetSources()[entry.source].path;
  return entry.record->key.empty() ? std::string(path)
                                   : fmt::format("{} [{}]", path, entry.record->key.View());
}

}  // namespace assetc::tool
