#include "builders/font/font_size.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "builders/font/font_face.h"
#include "builders/image/ktx2.h"
#include "builders/image/record.h"
#include "builders/image/rect_packer.h"

namespace assetc::builders {
namespace {

sdk::Value GlyphRecord(const Glyph& glyph, uint32_t x, uint32_t y) {
  Record record;
  record.Int("code", glyph.code).Int("x", x).Int("y", y);
  record.Int("width", glyph.size.width).Int("height", glyph.size.height);
  record.Int("left", glyph.left).Int("top", glyph.top).Float("advance", glyph.advance);
  return record.ToValue();
}

sdk::Value::Array KerningInPixels(std::span<const KerningPair> pairs, uint32_t size) {
  sdk::Value::Array list;
  for (const KerningPair& pair : pairs) {
    const double pixels = std::round(pair.ems * size * 64) / 64;
    if (pixels == 0) continue;
    list.emplace_back(sdk::Value::Array{sdk::Value(int64_t{pair.left}), sdk::Value(int64_t{pair.right}),
                                        sdk::Value(pixels)});
  }
  return list;
}

}  // namespace

DrawnSize DrawFontSize(const FontToDraw& font, uint32_t size, const std::string& atlas_guid,
                       const sdk::Context& context) {
  FontFace face(font.file);
  const LineMetrics line = face.SetSize(size);
  const uint32_t padding = font.settings.padding;
  std::vector<Glyph> glyphs;
  std::vector<Extent> cells;
  size_t area = 0;
  for (const char32_t code : font.codes) {
    StopIfCancelled(context);
    if (area > size_t{kMaxImageSide} * kMaxImageSide) break;  // Packing is sure to fail.
    const Extent ink = glyphs.emplace_back(face.Draw(code, font.settings.hinting)).size;
    cells.push_back(ink.Area() == 0 ? Extent{} : Extent{ink.width + 2 * padding, ink.height + 2 * padding});
    area += cells.back().Area();
  }
  const std::optional<PageLayout> layout = PackRects(cells, kMaxImageSide);
  if (!layout) {
    throw std::runtime_error(
        fmt::format("{} glyphs of size {} do not fit in an atlas, whose limit is 16,384 "
                    "pixels a side",
                    font.codes.size(), size));
  }

  Ktx2File atlas(PixelFormat::kA8, false, layout->size, false);
  const std::span<uint8_t> page = atlas.Level(0);
  std::ranges::fill(page, 0);
  sdk::Value::Array listed;
  for (size_t i = 0; i < glyphs.size(); ++i) {
    const Glyph& glyph = glyphs[i];
    const uint32_t inset = glyph.coverage.empty() ? 0 : padding;
    const uint32_t x = layout->rects[i].x + inset;
    const uint32_t y = layout->rects[i].y + inset;
    for (size_t row = 0; row < glyph.size.height; ++row) {
      std::copy_n(&glyph.coverage[row * glyph.size.width], glyph.size.width,
                  &page[(y + row) * layout->size.width + x]);
    }
    listed.push_back(GlyphRecord(glyph, x, y));
  }

  Record record;
  record.Int("size", size).Float("ascent", line.ascent).Float("descent", line.descent);
  record.Float("line_height", line.height).Text("texture", atlas_guid);
  record.Int("texture_width", layout->size.width).Int("texture_height", layout->size.height);
  record.List("glyphs", std::move(listed)).List("kerning", KerningInPixels(font.kerning, size));
  return {record.Pack(), std::string(atlas.Bytes())};
}

}  // namespace assetc::builders
