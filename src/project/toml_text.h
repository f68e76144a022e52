// Parses the config's text, with faults explained in a person's terms.
#pragma once

#include <toml++/toml.h>

#include <string_view>

#include "base/diagnostic.h"

namespace assetc::tool {

// toml++'s own limit for arrays and inline tables.
inline constexpr unsigned kMaxTomlNesting = 256;
inline constexpr const char* kTomlTooDeep = "nesting is deeper than the limit of 256 levels";

// Empty after a fault.
toml::table ParseToml(std::string_view text, Diagnostics& diagnostics);

}  // namespace assetc::tool
