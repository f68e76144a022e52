// JSON text to and from a Value, with faults explained in a person's terms.
#pragma once

#include <assetc/value.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"

namespace assetc::tool {

using sdk::Value;

// Strict UTF-8 JSON, with or without a BOM. A fault adds an error, with its cause and position and no file,
// and gives nothing. Of duplicate keys the last wins, with a warning.
std::optional<Value> ParseJson(std::string_view text, Diagnostics& diagnostics);

// Compact JSON that ParseJson reads back to the same value.
std::string ToJson(const Value& value);

}  // namespace assetc::tool
