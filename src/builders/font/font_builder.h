// Draws the sizes of a TrueType or OpenType font into glyph atlases, with metrics and kerning.
#pragma once

#include "builders/common/media.h"

namespace assetc::builders {

inline MediaKind FontKind() {
  const auto needed = [](sdk::Context& context) {
    return !context.Settings("font").IsNull() || !context.Settings("fontSettings").IsNull();
  };
  return {"font", "ASSETC_BUILDER_FONT", {"*.ttf", "*.otf", "*.ttc", "*.otc"}, needed, {"fontSettings"}};
}

std::unique_ptr<sdk::Builder> MakeFontBuilder();

}  // namespace assetc::builders
