// The pack stage: turns a manifest into a published build folder.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/thread_pool.h"
#include "pack/manifest.h"
#include "pack/output_folder.h"

namespace assetc::tool {

struct PackSummary {
  std::vector<OutputFile> files;  // All that the folder now holds, stamped after publishing.
  uint64_t bytes = 0;             // Their total size.
  uint32_t packs = 0;
  uint32_t packs_written = 0;
};

struct PackRequest {
  std::string folder;  // OUT/PLATFORM
  // Files known to be intact while they keep these stamps. Any other is checked before it is reused.
  std::vector<OutputFile> trusted;
  // Where to keep the folder's seal. Without one, every asset is encoded again.
  std::string seal_file;
  // Called before publishing with the build's total size and each manifest asset's stored size. It may throw.
  std::function<void(uint64_t, const std::vector<uint64_t>&)> approve;
  std::function<void(size_t done, size_t total)> on_progress;  // From any thread.
  std::function<void()> on_wait;                               // Another build holds the folder.
  Overlay overlay;                                             // Only for a patch.
};

// Makes the folder hold this build, atomically, reusing the packs that are already right. The bytes depend
// only on the manifest. If anything throws, the folder keeps the build that it had.
PackSummary WriteBuild(const Manifest& manifest, ContentSource& content, const PackRequest& request,
                       ThreadPool& pool);

}  // namespace assetc::tool
