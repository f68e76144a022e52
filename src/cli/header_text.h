// The C++ that `assetc header` writes for a build.
#pragma once

#include <string_view>

#include "base/file.h"
#include "pack/build_reader.h"

namespace assetc::tool {

// A header with a constant for each asset. It depends on no asset's bytes.
void WriteIdHeader(const BuildReader& build, std::string_view name_space, const ByteSink& sink);
// A source file that holds every file of the build and defines OpenEmbedded.
void WriteEmbeddedBuild(const BuildReader& build, std::string_view name_space, const ByteSink& sink);

}  // namespace assetc::tool
