#include "builders/font/font_face.h"

#include <fmt/core.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_MODULE_H

#include <algorithm>
#include <new>
#include <stdexcept>

namespace assetc::builders {
namespace {

// FT_Error_String gives nothing unless FreeType was compiled for it. Its header offers the list instead.
const char* FreeTypeErrorText(FT_Error error) {
#undef FTERRORS_H_
#define FT_ERROR_START_LIST switch (error) {
#define FT_ERRORDEF(name, value, text) \
  case value:                          \
    return text;
#define FT_ERROR_END_LIST }
#include FT_ERRORS_H
  return "unknown error";
}

void CheckFont(FT_Error error, std::string_view part) {
  if (error == FT_Err_Out_Of_Memory) throw std::bad_alloc();
  if (error != 0) throw std::runtime_error(fmt::format("damaged {}: {}", part, FreeTypeErrorText(error)));
}

// FT_Init_FreeType would let the environment variable FREETYPE_PROPERTIES change the glyphs.
FT_Library NewFreeType() {
  static FT_MemoryRec_ memory{
      nullptr, [](FT_Memory, long size) { return std::malloc(static_cast<size_t>(size)); },
      [](FT_Memory, void* block) { std::free(block); },
      [](FT_Memory, long, long size, void* block) { return std::realloc(block, static_cast<size_t>(size)); }};
  FT_Library library = nullptr;
  if (FT_New_Library(&memory, &library) != 0) throw std::bad_alloc();
  FT_Add_Default_Modules(library);
  return library;
}

double FromFixedPoint(FT_Pos length) { return static_cast<double>(length) / 64; }

}  // namespace

FontFace::FontFace(std::string_view file) : library_(NewFreeType(), FT_Done_Library) {
  CheckFont(FT_New_Memory_Face(library_.get(), reinterpret_cast<const FT_Byte*>(file.data()),
                               static_cast<FT_Long>(file.size()), 0, &face_),
            "font");
  // A symbol font has no Unicode table.
  if (face_->charmap == nullptr && face_->num_charmaps > 0) FT_Set_Charmap(face_, face_->charmaps[0]);
}

bool FontFace::HasOutlines() const { return FT_IS_SCALABLE(face_); }

std::vector<char32_t> FontFace::Characters(const FontSettings& settings) const {
  std::set<char32_t> codes;
  // Windows keeps the characters of a symbol font this far up. They are wanted by either number.
  constexpr char32_t kSymbolPage = 0xf000;
  const bool is_symbol = face_->charmap != nullptr && face_->charmap->encoding == FT_ENCODING_MS_SYMBOL;
  FT_UInt glyph = 0;
  for (FT_ULong next = FT_Get_First_Char(face_, &glyph); glyph != 0;
       next = FT_Get_Next_Char(face_, next, &glyph)) {
    const auto code = static_cast<char32_t>(next);
    if (settings.Wants(code)) codes.insert(code);
    if (is_symbol && code >> 8 == kSymbolPage >> 8 && settings.Wants(code - kSymbolPage)) {
      codes.insert(code - kSymbolPage);
    }
  }
  return {codes.begin(), codes.end()};
}

LineMetrics FontFace::SetSize(uint32_t pixels) {
  CheckFont(FT_Set_Pixel_Sizes(face_, 0, pixels), "font");
  const FT_Size_Metrics& metrics = face_->size->metrics;
  return {FromFixedPoint(metrics.ascender), FromFixedPoint(-metrics.descender),
          FromFixedPoint(metrics.height)};
}

Glyph FontFace::Draw(char32_t code, Hinting hinting) {
  constexpr FT_Int32 kLoadFlags[] = {FT_LOAD_NO_HINTING, FT_LOAD_TARGET_LIGHT, FT_LOAD_TARGET_NORMAL,
                                     FT_LOAD_TARGET_MONO};
  FT_UInt index = FT_Get_Char_Index(face_, code);
  if (index == 0) index = FT_Get_Char_Index(face_, code + 0xf000);
  const FT_Int32 flags = FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | kLoadFlags[static_cast<size_t>(hinting)];
  if (const FT_Error error = FT_Load_Glyph(face_, index, flags)) {
    CheckFont(error, fmt::format("glyph for U+{:04X}", uint32_t{code}));
  }

  const FT_GlyphSlotRec& slot = *face_->glyph;
  const FT_Bitmap& bitmap = slot.bitmap;
  Glyph glyph{
      code, {bitmap.width, bitmap.rows}, slot.bitmap_left, slot.bitmap_top, FromFixedPoint(slot.advance.x),
      {}};
  glyph.coverage.reserve(glyph.size.Area());
  for (uint32_t y = 0; y < bitmap.rows; ++y) {
    const uint8_t* row = bitmap.buffer + ptrdiff_t{bitmap.pitch} * y;
    if (bitmap.pixel_mode != FT_PIXEL_MODE_MONO) {
      glyph.coverage.insert(glyph.coverage.end(), row, row + bitmap.width);
      continue;
    }
    for (uint32_t x = 0; x < bitmap.width; ++x)
      glyph.coverage.push_back((row[x / 8] << x % 8 & 0x80) != 0 ? 255 : 0);
  }
  if (std::ranges::count(glyph.coverage, 0) == std::ssize(glyph.coverage)) {
    return {code, {}, 0, 0, glyph.advance, {}};  // A blank takes no room in the atlas.
  }
  return glyph;
}

std::string FreeTypeVersion() {
  return fmt::format("{}.{}.{}", FREETYPE_MAJOR, FREETYPE_MINOR, FREETYPE_PATCH);
}

}  // namespace assetc::builders
