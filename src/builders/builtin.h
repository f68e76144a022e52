// The builders that come with assetc.
#pragma once

#include <assetc/builder.h>

namespace assetc::builders {

// In the order in which they are offered a source. The last one, "copy", takes anything.
sdk::Builders MakeBuiltinBuilders();

}  // namespace assetc::builders
