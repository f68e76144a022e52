#include "graph/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "base/trace.h"

namespace assetc::tool {
namespace {

Hash SymbolKey(std::string_view scope, std::string_view name) {
  Hash key = IsAscii(name) ? FoldedHash(name) : FoldedHash(ToNfc(name).value_or(std::string(name)));
  key.low ^= HashShort(scope);
  return key;
}

}  // namespace

void Catalog::Table::Build(const Catalog& catalog, const std::function<void(uint32_t, Rows&)>& add) {
  constexpr size_t kRun = 4096;
  std::mutex mutex;
  rows_.reserve(catalog.size());
  catalog.pool_.ParallelRanges(catalog.size(), kRun, [&](size_t begin, size_t end) {
    Rows rows;
    rows.reserve(end - begin);
    for (auto node = static_cast<uint32_t>(begin); node < end; ++node) add(node, rows);
    const std::lock_guard lock(mutex);
    rows_.insert(rows_.end(), rows.begin(), rows.end());
  });
  index_ = FlatIndex::Of(
      rows_.size(), [&](uint32_t row) { return rows_[row].key.low; },
      [&](uint32_t a, uint32_t b) { return rows_[a].key == rows_[b].key; },
      [&](uint32_t row, uint32_t head) { rows_[row].next = std::exchange(rows_[head].next, row); });
}

template <typename Add>
void Catalog::Table::Find(const Catalog& catalog, const Hash& key, Add add, std::vector<uint32_t>& found) {
  std::call_once(built_, [&] { Build(catalog, add); });
  const auto start = static_cast<ptrdiff_t>(found.size());
  for (uint32_t row = index_.Find(key.low, [&](uint32_t other) { return rows_[other].key == key; });
       row != kNone; row = rows_[row].next) {
    found.push_back(rows_[row].node);
  }
  std::sort(found.begin() + start, found.end());
  found.erase(std::unique(found.begin() + start, found.end()), found.end());
}

Catalog::Catalog(const Sources& sources, std::span<const Record* const> plans, ThreadPool& pool,
                 Diagnostics& diagnostics)
    : sources_(sources),
      pool_(pool),
      plans_(plans),
      first_node_(plans.size() + 1),
      first_job_(plans.size() + 1),
      primary_(plans.size(), kNone),
      traits_(plans.size()) {
  const TraceSpan span("catalog");
  const auto for_each_source = [&](const auto& visit) {
    pool.ParallelRanges(plans.size(), 4096, [&](size_t begin, size_t end) {
      for (auto source = static_cast<uint32_t>(begin); source < end; ++source) {
        ReadAhead(source, sizeof(Record) + sizeof(JobRecord) + sizeof(ProductRecord));
        visit(source);
      }
    });
  };
  for_each_source([&](uint32_t source) {
    traits_[source] = plans[source]->traits;
    first_job_[source + 1] = plans[source]->jobs.size();
    for (const JobRecord& job : plans[source]->jobs) first_node_[source + 1] += job.products.size();
  });
  std::partial_sum(first_job_.begin(), first_job_.end(), first_job_.begin());
  std::partial_sum(first_node_.begin(), first_node_.end(), first_node_.begin());
  ResizeLarge(nodes_, first_node_.back(), pool);
  ResizeLarge(jobs_, first_job_.back(), pool);
  for_each_source([&](uint32_t source) { AddNodes(source); });

  // A first look-up builds its table. Those that are sure to be needed are built side by side.
  const unsigned traits = std::accumulate(traits_.begin(), traits_.end(), 0U, std::bit_or());
  pool.ParallelFor(3, [&](size_t table) {
    std::vector<uint32_t> none;
    if (table == 0 && (traits & kUsesFileNames) != 0) FindFileName("", kNone, none);
    if (table == 1 && (traits & kUsesSymbols) != 0) FindSymbol("", "", none);
    if (table == 2) IndexGuids(diagnostics);
  });
}

void Catalog::AddNodes(uint32_t source) {
  uint32_t node = first_node_[source];
  uint32_t job = first_job_[source];
  for (const JobRecord& record : plans_[source]->jobs) {
    jobs_[job] = {&record, source, node};
    for (const ProductRecord& product : record.products) {
      if (product.key.empty()) primary_[source] = node;
      Node& added = nodes_[node++];
      added = {&product, nullptr, sources_[source].path, sources_[source].guid,
               source,   job,     product.key.empty(),   plans_[source]->ships};
      if (added.primary) continue;
      added.path = paths_.Keep(fmt::format("{}#{}", added.path, product.key.View()));
      added.guid = SubAssetGuid(added.guid, product.key.View());
    }
    ++job;
  }
}

void Catalog::IndexGuids(Diagnostics& diagnostics) {
  const auto report = [&](uint32_t node, std::string message) {
    diagnostics.push_back({Severity::kError, FileOf(node), {}, std::move(message)});
  };
  by_guid_ = FlatIndex::Of(
      size(), [&](uint32_t node) { return HashOf(nodes_[node].guid); },
      [&](uint32_t a, uint32_t b) { return nodes_[a].guid == nodes_[b].guid; },
      [&](uint32_t later, uint32_t first) {
        const Node& node = nodes_[later];
        // Sub-assets collide whenever their sources do, which is reported once.
        if (!node.primary && node.declared->key.View() == nodes_[first].declared->key.View() &&
            PrimaryOf(node.source) != kNone) {
          return;
        }
        report(later, fmt::format("'{}' and '{}' have the same GUID, {}; change or remove it in one sidecar",
                                  nodes_[first].path, node.path, GuidText(node.guid)));
      });
  for (uint32_t node = 0; node < size(); ++node) {
    if (!nodes_[node].primary && sources_.Find(nodes_[node].path) != kNone)
      report(node, fmt::format("its sub-asset '{}' has the path of a file; rename one", nodes_[node].path));
  }
}

void Catalog::SetOutcome(uint32_t job, const Record& outcome) {
  uint32_t node = jobs_[job].first_node;
  for (const ProductRecord& product : outcome.jobs[0].products) nodes_[node++].made = &product;
}

uint32_t Catalog::Find(const Guid& guid) const {
  return by_guid_.Find(HashOf(guid), [&](uint32_t row) { return nodes_[row].guid == guid; });
}

uint32_t Catalog::Find(std::string_view path) const {
  if (const uint32_t source = sources_.Find(path); source != kNone) return PrimaryOf(source);
  if (path.find('#') == std::string_view::npos) return kNone;
  if (const uint32_t node = Find(sources_.GuidOf(path)); node != kNone) return node;
  // A source that failed may not have declared its sub-assets. Its own error is the one to show.
  const uint32_t parent = sources_.Find(path.substr(0, path.rfind('#')));
  return parent != kNone && plans_[parent]->failed ? PrimaryOf(parent) : kNone;
}

void Catalog::FindFile(std::string_view file, std::vector<uint32_t>& found) const {
  for (std::string_view path = file;; path = WithoutExtension(path)) {
    const uint32_t node = Find(path);
    if (node != kNone && EqualFolded(nodes_[node].declared->extension.View(), file.substr(path.size()))) {
      found.push_back(node);
      return;
    }
    if (ExtensionOf(path).empty()) return;
  }
}

void Catalog::FindFileName(std::string_view name, uint32_t from, std::vector<uint32_t>& found) const {
  const auto add = [this](uint32_t node, Table::Rows& rows) {
    if (nodes_[node].primary) rows.push_back({FoldedHash(FileNameOf(nodes_[node].path)), node});
    if (!Has(nodes_[node].source, kHasSecondPaths)) return;
    for (const ReferenceRecord& reference : nodes_[node].declared->references) {
      const uint32_t target = reference.second_path.empty() ? kNone : Find(reference.target.View());
      if (target != kNone) rows.push_back({FoldedHash(FileNameOf(reference.second_path.View())), target});
    }
  };
  const size_t start = found.size();
  by_file_name_.Find(*this, FoldedHash(name), add, found);
  if (found.size() - start < 2 || from == kNone) return;
  const uint32_t beside = Find(std::string(FolderOf(sources_[from].path)).append(name));
  if (beside == kNone) return;
  found.resize(start);
  found.push_back(beside);
}

void Catalog::FindName(std::string_view name, std::string_view type, std::vector<uint32_t>& found) const {
  const auto add = [this](uint32_t node, Table::Rows& rows) {
    rows.push_back({FoldedHash(nodes_[node].Name()), node});
    for (const Text& second : nodes_[node].declared->names) rows.push_back({FoldedHash(second.View()), node});
  };
  const auto start = static_cast<ptrdiff_t>(found.size());
  by_name_.Find(*this, FoldedHash(name), add, found);
  const auto other_type = [&](uint32_t node) {
    return !type.empty() && nodes_[node].declared->type.View() != type;
  };
  found.erase(std::remove_if(found.begin() + start, found.end(), other_type), found.end());
}

void Catalog::FindSymbol(std::string_view name, std::string_view scope, std::vector<uint32_t>& found) const {
  const auto add = [this](uint32_t node, Table::Rows& rows) {
    if (!Has(nodes_[node].source, kHasSymbols)) return;
    ReadAhead(nodes_[node].source, 320);
    for (const TextPair& symbol : nodes_[node].declared->symbols)
      rows.push_back({SymbolKey(symbol.name.View(), symbol.value.View()), node});
  };
  by_symbol_.Find(*this, SymbolKey(scope, name), add, found);
}

void Catalog::Resolve(sdk::Reference::By by, std::string_view target, std::string_view scope, uint32_t from,
                      std::vector<uint32_t>& found) const {
  using By = sdk::Reference::By;
  const auto add = [&](uint32_t node) {
    if (node != kNone) found.push_back(node);
  };
  switch (by) {
    case By::kPath:
      return add(Find(target));
    case By::kGuid:
      if (Guid guid; ParseGuid(target, &guid)) add(Find(guid));
      return;
    case By::kFile:
      return FindFile(target, found);
    case By::kWildcard:
      for (const uint32_t source : sources_.Matching(Glob::Anchored(target))) {
        if (!plans_[source]->ships) continue;
        if (const uint32_t primary = PrimaryOf(source); primary != kNone) {
          add(primary);
        } else {
          for (uint32_t node = first_node_[source]; node < first_node_[source + 1]; ++node) add(node);
        }
      }
      return;
    case By::kFileName:
      return FindFileName(target, from, found);
    case By::kName:
      return FindName(target, scope, found);
    case By::kSymbol:
      return FindSymbol(target, scope, found);
  }
}

std::vector<uint32_t> Catalog::Lookup(std::string_view text) const {
  using By = sdk::Reference::By;
  const std::string clean = CleanPath(text);
  std::vector<uint32_t> found;
  for (const By by : {By::kPath, By::kGuid, By::kName, By::kFile}) {
    if (found.empty()) Resolve(by, clean, "", kNone, found);
  }
  return found;
}

}  // namespace assetc::tool
