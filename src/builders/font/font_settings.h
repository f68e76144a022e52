// The sizes and characters of a font that are to be drawn.
#pragma once

#include <assetc/builder.h>

#include <optional>
#include <set>

namespace assetc::builders {

enum class Hinting : uint8_t { kNone, kLight, kNormal, kMono };

struct FontSettings {
  std::set<uint32_t> sizes;  // Pixels to the em.
  char32_t first = 32;
  char32_t last = 126;
  std::set<char32_t> listed;  // Asked for one by one, beside the range.
  Hinting hinting = Hinting::kLight;
  uint32_t padding = 1;
  bool decorated = false;  // Deki would draw an outline or a shadow.

  bool Wants(char32_t code) const { return (code >= first && code <= last) || listed.contains(code); }
};

// Deki's `fontSettings` over the `font` section. Nothing if it reported an error.
std::optional<FontSettings> ReadFontSettings(sdk::Context& context);

}  // namespace assetc::builders
