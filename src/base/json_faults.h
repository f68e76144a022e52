// Says where and why a text is not JSON. The parser knows neither, so this is a pass of its own.
#pragma once

#include <string_view>

#include "base/diagnostic.h"

namespace assetc::tool {

// A warning for each duplicate key, up to the first fault, and an error for that fault.
Diagnostics FindJsonFaults(std::string_view text);

}  // namespace assetc::tool
