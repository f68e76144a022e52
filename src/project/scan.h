// Lists and stamps every source file, in parallel. This is all the work of a build with nothing to do.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/thread_pool.h"
#include "project/project.h"

namespace assetc::tool {

struct Folder {
  struct Entry {
    uint32_t name_offset = 0;
    uint32_t name_size = 0;
    Stamp stamp{};
  };

  std::string path{};  // As on disk, from its source root, with a final slash, or empty.
  std::string real{};  // Absolute, with links resolved.
  std::string names{};
  std::vector<Entry> files{};  // In no order.
  std::vector<Folder> folders{};
  Diagnostics diagnostics{};
  bool listed = false;
  bool has_links = false;

  // These cover all that is under it.
  size_t file_count = 0;
  uint64_t digest = 0;  // Changes with any name, stamp or diagnostic.
  bool settled = true;  // No stamp is so new that a write could leave it as it is.

  std::string_view NameOf(const Entry& entry) const { return {&names[entry.name_offset], entry.name_size}; }
};

struct Listing {
  int64_t time_ns = 0;        // When the scan began.
  std::vector<Folder> roots;  // One for each of the project's source roots.
};

// Called from any thread just before a folder of the source root with this number is listed. For a link to a
// file, it is called with the path of the link's folder and the real place of the file's.
using FolderHook = std::function<void(uint32_t root, const Folder& folder)>;

Listing Scan(const Project& project, ThreadPool& pool, const FolderHook& hook = {});
// Lists again the folders that are not marked `listed`, keeping those under them that are, and renews the
// digests.
void Rescan(Listing& listing, const Project& project, ThreadPool& pool, const FolderHook& hook);

}  // namespace assetc::tool
