#include "graph/graph.h"

#include "base/trace.h"

namespace assetc::tool {
namespace {

std::vector<Glob> DeclaredWildcards(const Catalog& catalog) {
  std::vector<Glob> globs;
  for (uint32_t node = 0; node < catalog.size(); ++node) {
    if (!catalog.Has(catalog[node].source, kUsesWildcards)) continue;
    for (const ReferenceRecord& reference : catalog[node].declared->references) {
      if (reference.by == sdk::Reference::By::kWildcard)
        globs.push_back(Glob::Anchored(reference.target.View()));
    }
  }
  return globs;
}

}  // namespace

Graph::Graph(const Catalog& catalog, ThreadPool& pool) : catalog_(catalog) {
  const TraceSpan span("resolve references");
  catalog.GetSources().PrepareToMatch(DeclaredWildcards(catalog), pool);
  constexpr size_t kNodesPerBlock = 2048;
  ResizeLarge(edges_of_, catalog.size(), pool);
  blocks_.resize(catalog.size() / kNodesPerBlock + 1);
  pool.ParallelRanges(catalog.size(), kNodesPerBlock, [&](size_t begin, size_t end) {
    thread_local std::vector<Edge> edges;
    edges.clear();
    std::vector<uint32_t> scratch;
    std::vector<size_t> starts = {0};
    for (auto node = static_cast<uint32_t>(begin); node < end; ++node) {
      if (catalog.Has(catalog[node].source, kHasReferences)) {
        catalog.ReadAhead(catalog[node].source, 512);
        Resolve(node, *catalog[node].declared, scratch, edges);
      }
      starts.push_back(edges.size());
    }
    const std::vector<Edge>& block = blocks_[begin / kNodesPerBlock] = edges;
    for (size_t i = 0; i < end - begin; ++i)
      edges_of_[begin + i] = {block.data() + starts[i], block.data() + starts[i + 1]};
  });
}

bool Graph::Update(uint32_t node) {
  const ProductRecord* made = catalog_[node].made;
  if (made == nullptr || made->references.empty()) return false;
  std::vector<Edge> edges(edges_of_[node].begin(), edges_of_[node].end());
  std::vector<uint32_t> scratch;
  Resolve(node, *made, scratch, edges);
  edges_of_[node] = blocks_.emplace_back(std::move(edges));
  return true;
}

void Graph::Resolve(uint32_t node, const ProductRecord& product, std::vector<uint32_t>& scratch,
                    std::vector<Edge>& edges) const {
  // A reference and its fallbacks leave one unresolved edge, that of the first, unless one of them finds
  // something.
  bool searching = false;
  for (const ReferenceRecord& reference : product.references) {
    const bool falls_back = reference.fallback && &reference != product.references.begin();
    if (falls_back && !searching) continue;
    scratch.clear();
    catalog_.Resolve(reference.by, reference.target.View(), reference.scope.View(), catalog_[node].source,
                     scratch);
    searching = scratch.empty();
    if (searching && !falls_back) edges.push_back({&reference, kNone});
    if (!searching && falls_back) edges.pop_back();
    for (const uint32_t target : scratch) edges.push_back({&reference, target});
  }
}

}  // namespace assetc::tool
