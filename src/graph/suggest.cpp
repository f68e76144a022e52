#include "graph/suggest.h"

#include <algorithm>

#include "base/text.h"

namespace assetc::tool {
namespace {

using By = sdk::Reference::By;

std::string Offer(std::string_view name) {
  return name.empty() ? "" : "; did you mean '" + std::string(name) + "'?";
}

// The same file in another folder, or with another extension.
std::string_view MovedOrConverted(const Catalog& catalog, std::string_view path, uint32_t from) {
  std::vector<uint32_t> found;
  catalog.Resolve(By::kName, path, "", kNone, found);
  if (found.empty()) catalog.Resolve(By::kName, WithoutExtension(path), "", kNone, found);
  std::erase(found, from);
  if (found.empty()) catalog.Resolve(By::kFileName, FileNameOf(path), "", kNone, found);
  return found.size() == 1 && found[0] != from ? catalog[found[0]].path : "";
}

void ConsiderNode(const Node& node, By by, std::string_view scope, NearestWord& nearest) {
  if (by == By::kPath || by == By::kFile) {
    nearest.Consider(node.path);
  } else if (by == By::kFileName) {
    nearest.Consider(FileNameOf(node.path));
  } else if (by == By::kName && (scope.empty() || node.declared->type.View() == scope)) {
    nearest.Consider(node.Name());
    for (const Text& name : node.declared->names) nearest.Consider(name.View());
  } else if (by == By::kSymbol) {
    for (const TextPair& symbol : node.declared->symbols) {
      if (symbol.name.View() == scope) nearest.Consider(symbol.value.View());
    }
  }
}

}  // namespace

std::string Suggest(const Catalog& catalog, By by, std::string_view target, std::string_view scope,
                    size_t effort, uint32_t from) {
  if (by == By::kGuid || by == By::kWildcard || target.size() > 1024) return "";
  if (by == By::kPath) {
    if (const std::string_view path = MovedOrConverted(catalog, target, from); !path.empty())
      return Offer(path);
  }
  const size_t count = std::min<size_t>(effort, catalog.size());
  const size_t middle = catalog.FirstNode(catalog.GetSources().LowerBound(target));
  const size_t begin = std::min(middle - std::min(middle, count / 2), catalog.size() - count);
  NearestWord nearest(target);
  for (size_t node = begin; node < begin + count; ++node) {
    if (node != from) ConsiderNode(catalog[static_cast<uint32_t>(node)], by, scope, nearest);
  }
  return Offer(nearest.Best());
}

std::string SuggestAsset(const Catalog& catalog, std::string_view text) {
  const std::string clean = CleanPath(text);
  std::string offer = Suggest(catalog, By::kPath, clean, "", catalog.size());
  return offer.empty() ? Suggest(catalog, By::kName, clean, "", catalog.size()) : offer;
}

}  // namespace assetc::tool
