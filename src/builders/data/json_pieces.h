// Finds where a large JSON text can be cut, so that the parser needs memory for only a piece at a time. It
// knows only strings and brackets, and leaves every check to the parser.
#pragma once

#include <cstddef>
#include <string_view>

namespace assetc::builders {

// `text` starts at an item of an array or object. Each gives npos if there is no such place in it.

// The bracket that closes that container, else the last comma between its items.
size_t EndOfWholeItems(std::string_view text);
// The first bracket that opens another.
size_t StartOfInnerContainer(std::string_view text);

}  // namespace assetc::builders
