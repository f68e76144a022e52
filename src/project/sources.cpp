#include "project/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "base/text.h"
#include "base/trace.h"

namespace assetc::tool {
namespace {

bool SourceBefore(const Source& a, const Source& b) {
  const int order = CompareFolded(a.path, b.path);
  if (order != 0) return order < 0;
  return a.root != b.root ? a.root < b.root : std::string_view(a.disk_path) < b.disk_path;
}

// Sorts each folder by itself and lays it out around its subfolders, which leaves a tree in order unless
// names need cleaning or folders differ only in case.
struct Flattener {
  uint32_t root;
  Arena& arena;
  ThreadPool& pool;
  std::atomic<bool> irregular = false;

  void Flatten(const Folder& folder, Source* out) {
    struct Item {
      uint64_t rank;  // The start of the folded name, which settles most comparisons.
      std::string_view name;
      const Folder::Entry* file;
      const Folder* folder;
    };
    std::vector<Item> items;
    items.reserve(folder.files.size() + folder.folders.size());
    for (const Folder::Entry& file : folder.files) items.push_back({0, folder.NameOf(file), &file, nullptr});
    for (const Folder& inner : folder.folders) {
      items.push_back({0, std::string_view(inner.path).substr(folder.path.size()), nullptr, &inner});
    }
    for (Item& item : items) {
      for (size_t i = 0; i < sizeof item.rank; ++i) {
        item.rank =
            item.rank << 8 | (i < item.name.size() ? static_cast<unsigned char>(FoldCase(item.name[i])) : 0U);
      }
    }
    std::ranges::sort(items, [](const Item& a, const Item& b) {
      return a.rank != b.rank ? a.rank < b.rank : CompareFolded(a.name, b.name) < 0;
    });
    if (std::ranges::adjacent_find(items, EqualFolded, &Item::name) != items.end()) irregular = true;

    char* text = arena.Allocate(folder.names.size() + folder.files.size() * folder.path.size());
    std::vector<std::pair<const Folder*, Source*>> inner;
    for (const Item& item : items) {
      if (item.folder != nullptr) {
        inner.emplace_back(item.folder, out);
        out += item.folder->file_count;
        continue;
      }
      const char* const start = text;
      text = std::ranges::copy(item.name, std::ranges::copy(folder.path, text).out).out;
      std::string_view path(start, static_cast<size_t>(text - start));
      *text++ = '\0';
      if (!IsAscii(path) || path.find('\\') != std::string_view::npos) {
        path = arena.Keep(CleanPath(path));
        irregular = true;
      }
      const Hash id = FoldedHash(path);
      *out++ = {path, start, root, id, item.file->stamp, DefaultGuid(id)};
    }
    pool.ParallelFor(inner.size(), [&](size_t i) { Flatten(*inner[i].first, inner[i].second); });
  }
};

void GatherDiagnostics(const Folder& folder, Diagnostics& diagnostics) {
  diagnostics.insert(diagnostics.end(), folder.diagnostics.begin(), folder.diagnostics.end());
  for (const Folder& inner : folder.folders) GatherDiagnostics(inner, diagnostics);
}

}  // namespace

Sources::Sources(const Project& project, const Listing& listing, ThreadPool& pool, Diagnostics& diagnostics)
    : project_(project) {
  const TraceSpan span("sort sources");
  bool regular = listing.roots.size() == 1;
  for (uint32_t root = 0; root < listing.roots.size(); ++root) {
    const Folder& top = listing.roots[root];
    GatherDiagnostics(top, diagnostics);
    const auto start = static_cast<ptrdiff_t>(list_.size());
    ResizeLarge(list_, list_.size() + top.file_count, pool);
    Flattener flattener{root, arena_, pool};
    flattener.Flatten(top, list_.data() + start);
    if (const std::string& path = project.source_roots[root].only_path;
        !path.empty() && top.file_count == 1) {
      list_.back().path = path;
      list_.back().id = FoldedHash(path);
      list_.back().guid = DefaultGuid(list_.back().id);
    }
    regular = regular && !flattener.irregular;
    const auto added = list_.begin() + start;
    if (flattener.irregular && !std::is_sorted(added, list_.end(), SourceBefore))
      std::sort(added, list_.end(), SourceBefore);
    std::inplace_merge(list_.begin(), added, list_.end(), SourceBefore);
  }
  if (!regular) DropShadowed(diagnostics);
  Index();
}

void Sources::DropShadowed(Diagnostics& diagnostics) {
  Source previous;
  size_t kept = 0;
  for (const Source& source : list_) {
    const auto fault = [&](std::string message) {
      diagnostics.push_back({Severity::kError, Shown(source), {}, std::move(message)});
    };
    const bool repeats = source.id == previous.id;
    if (repeats && source.root == previous.root && project_.source_roots[source.root].only_file.empty()) {
      fault(fmt::format("its path differs from '{}' only in letter case, slashes or Unicode form; rename one",
                        Shown(previous)));
    }
    previous = source;
    if (repeats) continue;
    if (source.path.data() != source.disk_path && !ToNfc(source.disk_path)) {
      fault("its name is not UTF-8; rename it");
    } else if (source.path.empty() || source.path.starts_with("../") || source.path == "..") {
      fault("its name reads as a path that leaves the source root; rename it");
    } else {
      list_[kept++] = source;
    }
  }
  list_.resize(kept);
}

void Sources::Index() {
  ids_.clear();
  ResizeLarge(ids_, list_.size());
  by_id_ = FlatIndex::Of(
      list_.size(), [&](uint32_t i) { return (ids_[i] = list_[i].id).low; },
      [](uint32_t, uint32_t) { return false; }, [](uint32_t, uint32_t) {});
}

void Sources::AttachSidecars(std::span<const std::pair<uint32_t, const Sidecar*>> sidecars,
                             Diagnostics& diagnostics) {
  if (sidecars.empty()) return;
  std::vector<bool> is_sidecar(list_.size());
  for (const auto& [index, sidecar] : sidecars) {
    const uint32_t owner = Find(WithoutExtension(list_[index].path));
    is_sidecar[index] = true;
    if (owner == kNone) continue;
    if (list_[owner].sidecar != nullptr) {
      diagnostics.push_back(
          {Severity::kError,
           Shown(list_[index]),
           {},
           fmt::format("'{0}.assetinfo' is a sidecar of the same file; merge the two", list_[owner].path)});
    }
    list_[owner].sidecar = sidecar;
    if (sidecar->has_guid) list_[owner].guid = sidecar->guid;
    has_own_guids_ = has_own_guids_ || sidecar->has_guid;
  }
  std::erase_if(
      list_, [&](const Source& source) { return is_sidecar[static_cast<size_t>(&source - list_.data())]; });
  Index();
  by_sidecar_guid_ = FlatIndex(sidecars.size());
  for (uint32_t i = 0; i < size(); ++i) {
    const Guid& guid = list_[i].guid;
    if (list_[i].sidecar == nullptr) continue;
    by_sidecar_guid_.Insert(HashOf(guid), i, [&](uint32_t row) { return list_[row].guid == guid; });
  }
}

uint32_t Sources::FindId(const Hash& id) const {
  return by_id_.Find(id.low, [&](uint32_t row) { return ids_[row] == id; });
}

uint32_t Sources::Find(std::string_view path) const { return FindId(FoldedHash(path)); }

uint32_t Sources::Find(const Guid& guid) const {
  const auto matches = [&](uint32_t row) { return list_[row].guid == guid; };
  const uint32_t found = by_sidecar_guid_.Find(HashOf(guid), matches);
  if (found != kNone) return found;
  // A default GUID ends in the bytes that the path index goes by.
  uint64_t low = 0;
  for (size_t i = 8; i < 16; ++i) low = low << 8 | guid.bytes[i];
  return by_id_.Find(low, matches);
}

uint32_t Sources::LowerBound(std::string_view path) const {
  const auto found = std::ranges::partition_point(
      list_, [&](const Source& source) { return CompareFolded(source.path, path) < 0; });
  return static_cast<uint32_t>(found - list_.begin());
}

std::span<const Source> Sources::CandidatesFor(const Glob& glob) const {
  const std::string_view prefix = glob.Prefix();
  const auto begin = list_.begin() + LowerBound(prefix);
  return {begin, std::partition_point(begin, list_.end(), [&](const Source& source) {
            return EqualFolded(source.path.substr(0, prefix.size()), prefix);
          })};
}

const std::vector<uint32_t>& Sources::Matching(const Glob& glob) const {
  std::unique_lock lock(mutex_);
  if (const auto known = matches_.find(glob); known != matches_.end()) return known->second;
  lock.unlock();
  std::vector<uint32_t> matches;
  for (const Source& source : CandidatesFor(glob)) {
    if (glob.Matches(source.path)) matches.push_back(static_cast<uint32_t>(&source - list_.data()));
  }
  lock.lock();
  return matches_.emplace(glob, std::move(matches)).first->second;
}

void Sources::PrepareToMatch(const std::vector<Glob>& globs, ThreadPool& pool) const {
  constexpr size_t kFewCandidates = 128;
  constexpr size_t kSourcesPerTask = 4096;
  std::set<Glob> wide;
  for (const Glob& glob : globs) {
    if (CandidatesFor(glob).size() > kFewCandidates) wide.insert(glob);
  }
  if (wide.size() < 2) return;
  std::vector<GlobSet::Member> members;
  for (const Glob& glob : wide) members.push_back({glob, static_cast<uint32_t>(members.size())});
  const GlobSet set(std::move(members));

  // Each task's pairs of a glob and a source.
  std::vector<std::vector<std::pair<uint32_t, uint32_t>>> found(size() / kSourcesPerTask + 1);
  pool.ParallelRanges(size(), kSourcesPerTask, [&](size_t begin, size_t end) {
    std::vector<uint32_t> labels;
    for (auto source = static_cast<uint32_t>(begin); source < end; ++source) {
      set.Match(list_[source].path, labels);
      for (const uint32_t label : labels) found[begin / kSourcesPerTask].emplace_back(label, source);
    }
  });
  std::vector<std::vector<uint32_t>> matches(wide.size());
  for (const auto& pairs : found) {
    for (const auto& [label, source] : pairs) matches[label].push_back(source);
  }
  const std::lock_guard lock(mutex_);
  auto next = matches.begin();
  for (const Glob& glob : wide) matches_.try_emplace(glob, std::move(*next++));
}

Guid Sources::GuidOf(std::string_view path) const {
  const Hash id = FoldedHash(path);
  if (!has_own_guids_ && path.find('#') == std::string_view::npos) return DefaultGuid(id);
  if (const uint32_t whole = FindId(id); whole != kNone) return list_[whole].guid;
  for (size_t mark = path.find('#'); mark != std::string_view::npos; mark = path.find('#', mark + 1)) {
    const uint32_t parent = Find(path.substr(0, mark));
    if (parent != kNone) return SubAssetGuid(list_[parent].guid, path.substr(mark + 1));
  }
  return DefaultGuid(id);
}

}  // namespace assetc::tool
