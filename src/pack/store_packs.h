// Brings the planned packs into being: each is kept from the published build, or staged anew.
#pragma once

#include <assetc/archive.h>

#include <functional>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "pack/manifest.h"
#include "pack/old_build.h"
#include "pack/output_folder.h"
#include "pack/plan.h"

namespace assetc::tool {

struct StoredMember {
  Place place;
  uint32_t pack = 0;
};

struct StoredPacks {
  std::vector<PackInfo> packs;        // As in the plan.
  std::vector<StoredMember> members;  // Likewise.
  std::vector<std::string> kept;      // The published packs that are already right. They are not staged yet.
};

StoredPacks StorePacks(const Manifest& manifest, const PackPlan& plan, const OldBuild& old,
                       ContentSource& content, OutputFolder& folder,
                       const std::function<void(size_t, size_t)>& on_progress, ThreadPool& pool);

}  // namespace assetc::tool
