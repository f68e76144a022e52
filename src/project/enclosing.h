// Tells a command that has no project whether it is about to write among the sources of one.
#pragma once

#include <optional>
#include <string>

#include "base/thread_pool.h"

namespace assetc::tool {

// The folder of a project that takes sources from `folder`. It tries each with a config at or above `folder`,
// and the one that has `build` in its default output.
std::optional<std::string> ProjectThatScans(const std::string& folder, const std::string& build,
                                            ThreadPool& pool);

}  // namespace assetc::tool
