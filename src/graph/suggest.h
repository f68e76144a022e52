// The real name that a reference to nothing most likely means.
#pragma once

#include <string>
#include <string_view>

#include "graph/catalog.h"

namespace assetc::tool {

// "; did you mean 'X'?" or nothing. It compares the target with about `effort` assets, the nearest in path
// order, and never offers `from`, which holds the reference.
std::string Suggest(const Catalog& catalog, sdk::Reference::By by, std::string_view target,
                    std::string_view scope, size_t effort, uint32_t from = kNone);

// The same for what a person typed as a path or a name.
std::string SuggestAsset(const Catalog& catalog, std::string_view text);

}  // namespace assetc::tool
