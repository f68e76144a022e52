#include "graph/closure.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "graph/suggest.h"

namespace assetc::tool {
namespace {

Diagnostic AboutRoot(Severity severity, const Placed& root, std::string message) {
  return {severity, std::string(root.position.line != 0 ? kConfigName : ""), root.position,
          std::move(message)};
}

// The usual slips are to expect a glob to match in any folder, and to start it above the source root.
std::string SuggestRoot(const Catalog& catalog, const std::string& text) {
  if (!Glob::IsPattern(text)) return SuggestAsset(catalog, text);
  const std::string clean = CleanPath(text);
  std::string offer = "**/" + clean;
  for (const SourceRoot& root : catalog.GetSources().GetProject().source_roots) {
    if (!root.shown.empty() && EqualFolded(root.shown, clean.substr(0, root.shown.size())))
      offer = clean.substr(root.shown.size());
  }
  return NodesNamedBy(catalog, offer).empty() ? "" : "; did you mean '" + offer + "'?";
}

bool NamesMembers(const Catalog& catalog, uint32_t node) {
  return IsList(catalog, catalog[node].source) || catalog[node].declared->declares_pack;
}

// Whether a group with this root has anything in it.
bool Contributes(const Graph& graph, const Closure& closure, uint32_t root) {
  const auto reached = [&](const Edge& edge) { return edge.to != kNone && closure.Reaches(edge.to); };
  return closure.Reaches(root) ||
         (NamesMembers(graph.GetCatalog(), root) && std::ranges::any_of(graph.EdgesOf(root), reached));
}

// Labels only rise, from none to one group to shared, so each node is visited at most twice.
class GroupSpreader {
 public:
  static constexpr uint32_t kShared = 1;

  explicit GroupSpreader(const Graph& graph) : graph_(graph), pinned_(graph.GetCatalog().size()) {
    groups_.names.emplace_back("shared");
    groups_.of.resize(pinned_.size());
  }

  uint32_t Named(std::string_view name) {
    const auto [at, added] = numbers_.emplace(name, static_cast<uint32_t>(groups_.names.size()));
    if (added) groups_.names.emplace_back(name);
    return at->second;
  }

  // What a list or a .dpack names is as much a root of the group as it is.
  void Pin(uint32_t root, uint32_t group) {
    PinOne(root, group);
    if (!NamesMembers(graph_.GetCatalog(), root)) return;
    for (const Edge& edge : graph_.EdgesOf(root)) {
      if (edge.to != kNone) PinOne(edge.to, group);
    }
  }

  PackGroups Spread() {
    while (!open_.empty()) {
      const uint32_t node = open_.back();
      open_.pop_back();
      ForEachNeed(graph_, node, [&](uint32_t need) {
        if (!pinned_[need]) Join(need, groups_.of[node]);
      });
    }
    return std::move(groups_);
  }

 private:
  void PinOne(uint32_t node, uint32_t group) {
    pinned_[node] = true;
    Join(node, group);
  }

  void Join(uint32_t node, uint32_t group) {
    uint32_t& label = groups_.of[node];
    if (label == group || label == kShared) return;
    label = label == 0 ? group : kShared;
    open_.push_back(node);
  }

  const Graph& graph_;
  PackGroups groups_;
  std::map<std::string, uint32_t> numbers_{{"shared", kShared}};
  std::vector<bool> pinned_;
  std::vector<uint32_t> open_;
};

}  // namespace

std::vector<uint32_t> NodesNamedBy(const Catalog& catalog, std::string_view text) {
  const Sources& sources = catalog.GetSources();
  const bool folder = text.ends_with('/') || text.ends_with('\\');
  std::vector<uint32_t> found = folder ? std::vector<uint32_t>() : catalog.Lookup(text);
  for (const char* suffix : {"", "/**"}) {
    if (!found.empty() || text.empty()) break;
    const std::string pattern = std::string(text) + suffix;
    catalog.Resolve(sdk::Reference::By::kWildcard, pattern, "", kNone, found);
    // A wildcard passes over what does not ship, but a list counts for what it names.
    for (const uint32_t source : sources.Matching(Glob::Anchored(pattern))) {
      if (!catalog.PlanOf(source).ships && IsList(catalog, source) &&
          sources.GetProject().source_roots[sources[source].root].only_file.empty()) {
        found.push_back(catalog.FirstNode(source));
      }
    }
  }
  return found;
}

std::vector<uint32_t> ResolveRoots(const Catalog& catalog, const std::vector<Placed>& roots,
                                   Diagnostics& diagnostics) {
  std::vector<uint32_t> nodes;
  for (const Placed& root : roots) {
    std::vector<uint32_t> found;
    try {
      found = NodesNamedBy(catalog, root.text);
    } catch (const Error& error) {
      diagnostics.push_back(AboutRoot(Severity::kError, root, error.what()));
      continue;
    }
    if (found.empty()) {
      diagnostics.push_back(AboutRoot(
          Severity::kError, root,
          fmt::format("the root '{}' matches no asset{}", root.text, SuggestRoot(catalog, root.text))));
    }
    if (found.size() == 1 && !catalog[found[0]].ships && !NamesMembers(catalog, found[0])) {
      diagnostics.push_back(AboutRoot(
          Severity::kWarning, root,
          fmt::format("the root '{}' has ship = false, so only what it refers to ships", root.text)));
    }
    nodes.insert(nodes.end(), found.begin(), found.end());
  }
  return nodes;
}

Closure::Closure(const Graph& graph, Diagnostics& diagnostics)
    : graph_(graph), reached_(graph.GetCatalog().size()) {
  const Catalog& catalog = graph.GetCatalog();
  if (const auto& roots = catalog.GetSources().GetProject().roots) {
    for (const uint32_t root : ResolveRoots(catalog, *roots, diagnostics)) Reach(root);
    roots_ = order_;
    Grow(0);
    return;
  }
  order_.reserve(catalog.size());
  for (uint32_t node = 0; node < catalog.size(); ++node) {
    if (catalog[node].ships) Reach(node);
  }
}

void Closure::Reach(uint32_t node) {
  if (Reaches(node)) return;
  reached_[node] = 1;
  order_.push_back(node);
}

void Closure::Grow(size_t next) {
  for (; next < order_.size(); ++next) {
    const uint32_t node = order_[next];
    ForEachNeed(graph_, node, [&](uint32_t need) { Reach(need); });
  }
}

void Closure::Revisit(uint32_t node) {
  if (!Reaches(node)) return;
  const size_t next = order_.size();
  ForEachNeed(graph_, node, [&](uint32_t need) { Reach(need); });
  Grow(next);
}

PackGroups AssignPackGroups(const Graph& graph, const Closure& closure, Diagnostics& diagnostics) {
  const Catalog& catalog = graph.GetCatalog();
  const Project& project = catalog.GetSources().GetProject();
  // Roots from the command line leave most groups out on purpose.
  const bool configured = !project.roots || project.roots->front().position.line != 0;
  GroupSpreader spreader(graph);
  std::vector<uint32_t> lists;
  for (const PackConfig& pack : project.config.packs) {
    for (const Placed& root : pack.roots) {
      const std::vector<uint32_t> nodes = ResolveRoots(catalog, {root}, diagnostics);
      for (const uint32_t node : nodes) spreader.Pin(node, spreader.Named(pack.name));
      std::ranges::copy_if(nodes, std::back_inserter(lists), [&](uint32_t node) {
        return IsList(catalog, catalog[node].source) && !closure.Reaches(node);
      });
      const auto contributes = [&](uint32_t node) { return Contributes(graph, closure, node); };
      if (configured && !nodes.empty() && std::ranges::none_of(nodes, contributes)) {
        diagnostics.push_back(
            AboutRoot(Severity::kWarning, root,
                      fmt::format("'{}' is in the pack '{}' but does not ship; add it to 'roots'", root.text,
                                  pack.name)));
      }
    }
  }
  for (uint32_t node = 0; node < catalog.size(); ++node) {
    if (catalog.Has(catalog[node].source, kDeclaresPack) && catalog[node].declared->declares_pack)
      spreader.Pin(node, spreader.Named(FileNameOf(catalog[node].Name())));
  }
  PackGroups groups = spreader.Spread();
  groups.lists = std::move(lists);
  return groups;
}

}  // namespace assetc::tool
