// The identity of this assetc, for cache keys.
#pragma once

#include "base/hash.h"

namespace assetc::tool {

// The same for every compilation of the same source code.
Hash ToolDigest();

}  // namespace assetc::tool
