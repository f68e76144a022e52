// Tells data, definitions and other engines' files apart, where they share an extension.
#pragma once

#include <assetc/builder.h>

namespace assetc::builders {

// The source's first character past a byte order mark, blanks, comments and merge markers; 0 if it has none.
// Looking past these sends a damaged file to the builder that can name its fault.
char OpeningCharacter(sdk::Context& context);

}  // namespace assetc::builders
