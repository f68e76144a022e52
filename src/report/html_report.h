// A build as one HTML page that needs no other file. The page's own sources are in page/.
#pragma once

#include <string>
#include <string_view>

#include "pack/opened_build.h"

namespace assetc::tool {

// The same build and title give the same bytes.
std::string HtmlReport(const OpenedBuild& build, std::string_view title);

}  // namespace assetc::tool
