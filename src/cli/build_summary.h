// A build's report as text and as JSON.
#pragma once

#include <string>

#include "build/build.h"

namespace assetc::tool {

// Both end in a newline.
std::string BuildSummary(const BuildReport& report, const Project& project, bool dry_run);
std::string BuildJson(const BuildReport& report, const Project& project, bool explained);

}  // namespace assetc::tool
