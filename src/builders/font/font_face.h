// A font file, opened with FreeType. A damaged one throws a std::runtime_error that names the cause.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "builders/font/font_settings.h"
#include "builders/image/image.h"

struct FT_LibraryRec_;
struct FT_FaceRec_;

namespace assetc::builders {

// Lengths are in pixels, from the pen on the baseline.
struct Glyph {
  char32_t code = 0;
  Extent size;
  int left = 0;  // To the first column.
  int top = 0;   // Up to the first row.
  double advance = 0;
  std::vector<uint8_t> coverage;
};

struct LineMetrics {
  double ascent = 0;
  double descent = 0;  // Below the baseline, and positive.
  double height = 0;   // From one baseline to the next.
};

// For one thread at a time. The file must outlive it.
class FontFace {
 public:
  explicit FontFace(std::string_view file);

  // False for a font of bitmaps only, such as most emoji fonts.
  bool HasOutlines() const;
  // The wanted characters that it has, in rising order.
  std::vector<char32_t> Characters(const FontSettings& settings) const;

  LineMetrics SetSize(uint32_t pixels);
  Glyph Draw(char32_t code, Hinting hinting);

 private:
  std::unique_ptr<FT_LibraryRec_, int (*)(FT_LibraryRec_*)> library_;
  FT_FaceRec_* face_ = nullptr;  // The library owns it.
};

std::string FreeTypeVersion();

}  // namespace assetc::builders
