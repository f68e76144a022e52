// Prints MessagePack as JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assetc::tool {

// Compact JSON in which floats stay floats, and binary values are hexadecimal strings. Nothing unless the
// bytes are exactly one value that JSON can express.
std::optional<std::string> MessagePackToJson(std::string_view bytes);

}  // namespace assetc::tool
