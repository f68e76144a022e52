// The project's sources as one sorted, indexed list.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/flat_index.h"
#include "project/scan.h"
#include "project/sidecar.h"

namespace assetc::tool {

struct Source {
  std::string_view path;
  const char* disk_path = nullptr;  // From its source root. It differs from `path` if that is not NFC.
  uint32_t root = 0;
  Hash id;  // FoldedHash of the path.
  Stamp stamp;
  Guid guid{};
  const Sidecar* sidecar = nullptr;
};

class Sources {
 public:
  // Takes each path from the first root that holds it. Sidecars are still among the sources.
  Sources(const Project& project, const Listing& listing, ThreadPool& pool, Diagnostics& diagnostics);

  // Moves each sidecar, by its index here, out of the list and onto the source that it describes, if that is
  // one.
  void AttachSidecars(std::span<const std::pair<uint32_t, const Sidecar*>> sidecars,
                      Diagnostics& diagnostics);

  void Restamp(uint32_t index, const Stamp& stamp) { list_[index].stamp = stamp; }

  uint32_t size() const { return static_cast<uint32_t>(list_.size()); }
  const Source& operator[](uint32_t index) const { return list_[index]; }

  // These take clean paths. Find gives kNone if there is no such source.
  uint32_t Find(std::string_view path) const;
  uint32_t Find(const Guid& guid) const;
  uint32_t LowerBound(std::string_view path) const;
  const std::vector<uint32_t>& Matching(const Glob& glob) const;
  // Readies Matching for all of these in one pass over the sources, where each alone would take one.
  void PrepareToMatch(const std::vector<Glob>& globs, ThreadPool& pool) const;
  // What PATH or PATH#KEY has or would have as its GUID.
  Guid GuidOf(std::string_view path) const;

  // The path from the project folder, for messages.
  std::string Shown(const Source& source) const {
    return project_.source_roots[source.root].shown + source.disk_path;
  }
  const Project& GetProject() const { return project_; }

 private:
  uint32_t FindId(const Hash& id) const;
  // The sources that start as the glob does.
  std::span<const Source> CandidatesFor(const Glob& glob) const;
  void Index();
  void DropShadowed(Diagnostics& diagnostics);

  const Project& project_;
  Arena arena_;
  std::vector<Source> list_;  // By CompareFolded.
  std::vector<Hash> ids_;     // Apart from the list, so that look-ups stay in the processor's cache.
  bool has_own_guids_ = false;
  FlatIndex by_id_;
  FlatIndex by_sidecar_guid_;
  mutable std::mutex mutex_;
  mutable std::map<Glob, std::vector<uint32_t>> matches_;
};

}  // namespace assetc::tool
