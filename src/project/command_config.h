// Reads one [[commands]] table.
#pragma once

#include "project/toml_table.h"

namespace assetc::tool {

CommandConfig ReadCommand(TomlTable& table);

}  // namespace assetc::tool
