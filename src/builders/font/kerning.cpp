#include "builders/font/kerning.h"

#include <hb.h>

#include <memory>

#include "builders/image/image.h"

namespace assetc::builders {
namespace {

template <typename T>
using HbOwner = std::unique_ptr<T, void (*)(T*)>;

struct KernedCharacter {
  char32_t code;
  hb_codepoint_t glyph;
  hb_script_t script;  // HB_SCRIPT_COMMON for digits and punctuation, which pair with every script.
};

// Han, Hangul and the icons of the private use areas, which have no script, sit in equal squares. Their
// millions of pairs are not worth trying.
std::vector<KernedCharacter> KernedCharacters(hb_font_t* font, std::span<const char32_t> codes) {
  std::vector<KernedCharacter> characters;
  for (const char32_t code : codes) {
    const hb_script_t script = hb_unicode_script(hb_unicode_funcs_get_default(), code);
    if (script == HB_SCRIPT_HAN || script == HB_SCRIPT_HANGUL || script == HB_SCRIPT_UNKNOWN ||
        script == HB_SCRIPT_INHERITED || hb_script_get_horizontal_direction(script) == HB_DIRECTION_RTL) {
      continue;
    }
    hb_codepoint_t glyph = 0;
    if (hb_font_get_nominal_glyph(font, code, &glyph) != 0 && hb_font_get_glyph_h_advance(font, glyph) != 0) {
      characters.push_back({code, glyph, script});
    }
  }
  return characters;
}

// In font units. 0 too where the font replaces one of the two glyphs, as the atlas lacks what it would draw.
int KerningOf(hb_font_t* font, hb_buffer_t* buffer, const KernedCharacter& left,
              const KernedCharacter& right) {
  const auto off = [](hb_tag_t tag) {
    return hb_feature_t{tag, 0, HB_FEATURE_GLOBAL_START, HB_FEATURE_GLOBAL_END};
  };
  const hb_feature_t features[] = {off(HB_TAG('l', 'i', 'g', 'a')), off(HB_TAG('c', 'l', 'i', 'g')),
                                   off(HB_TAG('c', 'a', 'l', 't'))};
  hb_script_t script = left.script == HB_SCRIPT_COMMON ? right.script : left.script;
  if (right.script != HB_SCRIPT_COMMON && right.script != script) return 0;
  if (script == HB_SCRIPT_COMMON) script = HB_SCRIPT_LATIN;

  hb_buffer_clear_contents(buffer);
  const uint32_t text[] = {left.code, right.code};
  hb_buffer_add_codepoints(buffer, text, 2, 0, 2);
  // No language is set. HarfBuzz would guess it from the locale.
  hb_buffer_set_direction(buffer, HB_DIRECTION_LTR);
  hb_buffer_set_script(buffer, script);
  const char* const shapers[] = {"ot", nullptr};  // Nor may the environment choose the shaper.
  hb_shape_full(font, buffer, features, std::size(features), shapers);

  unsigned count = 0;
  const hb_glyph_info_t* glyphs = hb_buffer_get_glyph_infos(buffer, &count);
  if (count != 2 || glyphs[0].codepoint != left.glyph || glyphs[1].codepoint != right.glyph) return 0;
  const hb_glyph_position_t* places = hb_buffer_get_glyph_positions(buffer, nullptr);
  if (places[0].x_advance == 0 || places[1].x_advance == 0) return 0;  // A mark, or something invisible.
  return places[0].x_advance - places[0].x_offset + places[1].x_offset -
         hb_font_get_glyph_h_advance(font, left.glyph);
}

}  // namespace

std::vector<KerningPair> FindKerning(sdk::JobContext& context, std::string_view file,
                                     std::span<const char32_t> codes) {
  const HbOwner<hb_blob_t> blob(hb_blob_create(file.data(), static_cast<unsigned>(file.size()),
                                               HB_MEMORY_MODE_READONLY, nullptr, nullptr),
                                hb_blob_destroy);
  const HbOwner<hb_face_t> face(hb_face_create(blob.get(), 0), hb_face_destroy);
  const HbOwner<hb_font_t> font(hb_font_create(face.get()), hb_font_destroy);
  hb_font_make_immutable(font.get());
  const double units_per_em = hb_face_get_upem(face.get());

  const std::vector<KernedCharacter> characters = KernedCharacters(font.get(), codes);
  std::vector<std::vector<KerningPair>> by_left(characters.size());
  context.ParallelFor(characters.size(), [&](size_t i) {
    if (context.Cancelled()) return;
    const HbOwner<hb_buffer_t> buffer(hb_buffer_create(), hb_buffer_destroy);
    for (const KernedCharacter& right : characters) {
      const int units = KerningOf(font.get(), buffer.get(), characters[i], right);
      if (units != 0) by_left[i].push_back({characters[i].code, right.code, units / units_per_em});
    }
  });
  StopIfCancelled(context);

  std::vector<KerningPair> pairs;
  for (const std::vector<KerningPair>& some : by_left) pairs.insert(pairs.end(), some.begin(), some.end());
  return pairs;
}

std::string HarfBuzzVersion() { return hb_version_string(); }

}  // namespace assetc::builders
