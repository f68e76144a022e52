// The builders that copy a source and report what it refers to. See docs/references.md.
#pragma once

#include <assetc/builder.h>

namespace assetc::builders {

void AddScanners(sdk::Builders& builders);

}  // namespace assetc::builders
