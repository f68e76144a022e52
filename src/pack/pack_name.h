// The file names of packs. A name carries its own checksum, so a pack is known to be assetc's however damaged
// its contents are.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assetc::tool {

// "forest-png-3fa2c1d87be04c19.pack". `label` is any text, and only helps people; `id` tells packs apart.
std::string PackName(std::string_view label, uint64_t id);
bool IsPackName(std::string_view name);

}  // namespace assetc::tool
