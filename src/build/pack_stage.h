// The pack stage: hands what ships to the pack writer, and holds it to the platform's budget.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "build/compilation.h"
#include "pack/write_build.h"

namespace assetc::tool {

// Nothing, with an error in the compilation, if the build exceeds its budget.
std::optional<PackSummary> PackCompilation(Compilation& compilation, const std::string& folder,
                                           std::vector<OutputFile> trusted);

}  // namespace assetc::tool
