// Writes the overlay that makes one build read as another.
#pragma once

#include <functional>
#include <string>

#include "base/thread_pool.h"
#include "pack/diff.h"
#include "pack/opened_build.h"
#include "pack/write_build.h"

namespace assetc::tool {

// `diff` is DiffBuilds of the two. The folder is published as a build's is.
PackSummary WritePatch(const OpenedBuild& old_build, OpenedBuild& new_build, const BuildDiff& diff,
                       const std::string& folder, const std::function<void()>& on_wait, ThreadPool& pool);

}  // namespace assetc::tool
