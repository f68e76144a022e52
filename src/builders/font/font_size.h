// One size of a font: its glyph atlas, and the record of metrics that goes with it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "builders/font/font_settings.h"
#include "builders/font/kerning.h"

namespace assetc::builders {

// What all the sizes of a font share.
struct FontToDraw {
  std::string_view file;
  const FontSettings& settings;
  std::span<const char32_t> codes;
  std::span<const KerningPair> kerning;
};

struct DrawnSize {
  std::string record;
  std::string atlas;
};

// Of the context it uses only Cancelled, so any thread may call it.
DrawnSize DrawFontSize(const FontToDraw& font, uint32_t size, const std::string& atlas_guid,
                       const sdk::Context& context);

}  // namespace assetc::builders
