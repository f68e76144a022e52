#include "graph/faults.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <unordered_set>

#include "base/text.h"
#include "graph/suggest.h"

namespace assetc::tool {
namespace {

using Need = sdk::Reference::Need;

std::vector<bool> ListedByRoots(const Graph& graph, const Closure& closure) {
  std::vector<bool> listed(graph.GetCatalog().size());
  for (std::vector<uint32_t> open = closure.NamedRoots(); !open.empty();) {
    const uint32_t node = open.back();
    open.pop_back();
    if (listed[node]) continue;
    listed[node] = true;
    for (const Edge& edge : graph.EdgesOf(node)) {
      if (edge.to != kNone && edge.reference->need == Need::kListed) open.push_back(edge.to);
    }
  }
  return listed;
}

std::unordered_set<std::string_view> ScopesOfGoodGuesses(const Graph& graph) {
  std::unordered_set<std::string_view> scopes;
  for (uint32_t node = 0; node < graph.GetCatalog().size(); ++node) {
    for (const Edge& edge : graph.EdgesOf(node)) {
      // A file that states its own GUID does not show that the key names assets.
      if (edge.to != kNone && edge.to != node && edge.reference->need == Need::kGuessed) {
        scopes.insert(edge.reference->scope.View());
      }
    }
  }
  return scopes;
}

std::string DescribeMissing(const Catalog& catalog, uint32_t from, const ReferenceRecord& reference,
                            size_t effort) {
  using By = sdk::Reference::By;
  const std::string_view target = reference.target.View();
  const std::string_view scope = reference.scope.View();
  const std::string offer = ToNfc(target) ? Suggest(catalog, reference.by, target, scope, effort, from)
                                          : "; the name is not UTF-8, so save this file as UTF-8";
  switch (reference.by) {
    case By::kGuid:
      return fmt::format("no asset has the GUID {}", target);
    case By::kWildcard:
      return fmt::format("no asset matches '{}'", target);
    case By::kFileName:
      return fmt::format("no file is named '{}'{}", target, offer);
    case By::kName:
    case By::kSymbol:
      return fmt::format("no {} is named '{}'{}", scope.empty() ? "asset" : scope, target, offer);
    case By::kPath:
    case By::kFile:
      break;
  }
  const Sources& sources = catalog.GetSources();
  if (sources.Find(target) != kNone) return fmt::format("'{}' is left out of the build", target);
  for (const SourceRoot& root : sources.GetProject().source_roots) {
    if (!StampOf(fmt::format("{}/{}", root.folder, target)) || !root.only_file.empty()) continue;
    return fmt::format("'{}' is not a source: it is {}", target,
                       target.starts_with("../") ? "outside the source root" : "ignored or left out");
  }
  return fmt::format("'{}' does not exist{}", target, offer);
}

}  // namespace

std::vector<BrokenReference> FindBrokenReferences(const Graph& graph, const Closure& closure,
                                                  const std::vector<uint32_t>& nodes) {
  const Catalog& catalog = graph.GetCatalog();
  const std::vector<bool> listed = ListedByRoots(graph, closure);
  std::optional<std::unordered_set<std::string_view>> good_scopes;
  std::vector<BrokenReference> broken;
  for (const uint32_t node : nodes) {
    for (const Edge& edge : graph.EdgesOf(node)) {
      if (LeadsOn(catalog, edge) || edge.to == node) continue;
      const Need need = edge.reference->need;
      if (need == Need::kOptional) continue;
      if (need == Need::kGuessed && edge.to == kNone) {
        if (!good_scopes) good_scopes = ScopesOfGoodGuesses(graph);
        if (!good_scopes->contains(edge.reference->scope.View())) continue;
      }
      const bool error = need == Need::kDeclared || (need == Need::kListed && listed[node]);
      broken.push_back({node, edge, error ? Severity::kError : Severity::kWarning});
    }
  }
  return broken;
}

Diagnostics DescribeBrokenReferences(const Catalog& catalog, const std::vector<BrokenReference>& broken,
                                     ThreadPool& pool) {
  // The search for suggestions has a budget. Warnings get less of it, because a project can live with them.
  constexpr size_t kErrorBudget = 4'000'000;
  constexpr size_t kWarningBudget = 300'000;
  constexpr size_t kLeastEffort = 16;
  const auto errors =
      static_cast<size_t>(std::ranges::count(broken, Severity::kError, &BrokenReference::severity));
  Diagnostics diagnostics(broken.size());
  pool.ParallelFor(broken.size(), [&](size_t i) {
    const auto& [from, edge, severity] = broken[i];
    const size_t effort =
        severity == Severity::kError ? kErrorBudget / errors : kWarningBudget / (broken.size() - errors);
    diagnostics[i] = {
        severity, catalog.FileOf(from), edge.reference->position,
        edge.to == kNone
            ? DescribeMissing(catalog, from, *edge.reference, kLeastEffort + effort)
            : fmt::format("'{}' is needed on the device, but it has ship = false", catalog[edge.to].path)};
  });
  return diagnostics;
}

std::vector<SecondPath> CollectSecondPaths(const Graph& graph, const Closure& closure,
                                           Diagnostics& diagnostics) {
  const Catalog& catalog = graph.GetCatalog();
  std::vector<SecondPath> paths;
  std::map<Hash, uint32_t> taken;
  for (uint32_t node = 0; node < catalog.size(); ++node) {
    if (catalog[node].made == nullptr && !catalog.Has(catalog[node].source, kHasSecondPaths)) continue;
    for (const Edge& edge : graph.EdgesOf(node)) {
      const std::string_view path = edge.reference->second_path.View();
      if (path.empty() || edge.to == kNone || !closure.Ships(edge.to)) continue;
      uint32_t holder = catalog.Find(path);
      if (holder == kNone || !closure.Ships(holder)) {
        const auto [at, added] = taken.emplace(FoldedHash(path), edge.to);
        if (added) paths.push_back({edge.to, path});
        holder = at->second;
      }
      if (holder == edge.to) continue;
      diagnostics.push_back(
          {Severity::kError, catalog.FileOf(node), edge.reference->position,
           fmt::format("'{}' cannot be a second path of '{}', because it already loads '{}'", path,
                       catalog[edge.to].path, catalog[holder].path)});
    }
  }
  return paths;
}

}  // namespace assetc::tool
