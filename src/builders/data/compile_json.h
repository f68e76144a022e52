// The two ways from JSON to MessagePack: straight from the text, which nearly every file takes, or from a
// tree.
#pragma once

#include <assetc/builder.h>

#include <map>
#include <optional>

#include "builders/data/data_writer.h"

namespace assetc::builders {

struct CompiledText {
  CompiledData data;
  // The text has a duplicate key, "$extends" or "$platforms". `data` then serves only for its positions.
  bool needs_tree = false;
  std::map<std::string, std::string_view> misspelt{};  // Keys such as "$extend", and the directives meant.
};

// Compiles the source as it is written. Nothing if it is not JSON; that is not reported.
std::optional<CompiledText> CompileJsonText(sdk::Context& context);

// Leaves positions unknown.
CompiledData CompileJsonTree(sdk::Context& context, const sdk::Value& tree);

}  // namespace assetc::builders
