#include "builders/texture/choose.h"

#include <assetc/suggest.h>

#include <algorithm>
#include <initializer_list>

namespace assetc::builders {
namespace {

constexpr size_t kSmallImagePixels = size_t{128} * 128;

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// The last word of the file's name that says something: "nor" for brick_nor_gl_2k.png, and "roughness" for
// metallicRoughness.png.
std::string RoleWord(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  name = name.substr(0, name.rfind('.'));
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  while (!name.empty()) {
    size_t start = name.size();
    if (is_lower(name.back())) {
      while (start > 0 && is_lower(name[start - 1])) --start;
      if (start > 0 && is_upper(name[start - 1])) --start;
    } else {
      while (start > 0 && is_upper(name[start - 1])) --start;
    }
    std::string word = sdk::FoldCase(name.substr(start));
    if (!IsOneOf(word, {"", "k", "gl", "dx", "map", "tex", "texture"})) return word;
    name = name.substr(0, word.empty() ? start - 1 : start);
  }
  return {};
}

bool StaysLossless(TextureUsage usage, const Image& image, ImageTraits traits) {
  if (image.Size().Area() <= kSmallImagePixels) return true;
  // 4x4 blocks hold a black and white mask exactly.
  return usage == TextureUsage::kColor && !traits.black_and_white && LooksLikePixelArt(image);
}

}  // namespace

bool KeepsSixteenBits(const TextureSettings& settings) {
  if (settings.format) return settings.format == PixelFormat::kR16;
  // R16 has no alpha for the pixels that a grey key would hide.
  if (const auto key = settings.chroma_key; key && Red(*key) == Green(*key) && Green(*key) == Blue(*key))
    return false;
  // Tools also save plain grey pictures so, and sprites or a microcontroller's images are no terrain.
  const bool picture = settings.holds_sprites || settings.preset == TexturePreset::kMcu;
  return settings.compress != true && (settings.usage ? settings.usage == TextureUsage::kData : !picture);
}

TextureUsage ChooseUsage(const TextureSettings& settings, std::string_view path, const Image& image,
                         ImageTraits traits) {
  if (settings.usage) return *settings.usage;
  // A name alone proves little: walk_n.png faces north, and button_normal.png is a button at rest.
  const std::string word = RoleWord(path);
  const bool named_normal = IsOneOf(
      word, {"n", "nm", "nor", "norm", "normal", "normals", "normalmap", "nrm", "nml", "ddn", "bump"});
  const bool hinted = named_normal || settings.format == PixelFormat::kBc5;
  if (WeighNormals(image) >= (hinted ? NormalEvidence::kPossible : NormalEvidence::kCertain)) {
    return TextureUsage::kNormal;
  }
  const bool named_data = IsOneOf(word, {"roughness", "metalness", "metallicroughness", "smoothness",
                                         "glossiness", "occlusion", "orm", "displacement", "heightmap"});
  const bool named_channel =
      IsOneOf(word, {"rough", "metal", "metallic", "gloss", "ao", "height", "disp", "bump", "mask"});
  const bool holds_no_color = settings.format == PixelFormat::kBc4 || settings.format == PixelFormat::kBc5;
  const bool is_data = named_data || holds_no_color || (named_channel && traits.grey && traits.opaque);
  return is_data ? TextureUsage::kData : TextureUsage::kColor;
}

PixelFormat ChooseFormat(const TextureSettings& settings, TextureUsage usage, const Image& image,
                         ImageTraits traits) {
  using enum PixelFormat;
  if (settings.format) return *settings.format;
  if (settings.preset == TexturePreset::kMcu) {
    if (traits.opaque) return kRgb565;
    return traits.white_where_visible && usage == TextureUsage::kColor ? kA8 : kRgba4444;
  }
  if (settings.compress ? !*settings.compress : StaysLossless(usage, image, traits)) return kRgba8;
  if (settings.preset == TexturePreset::kMobile) {
    return traits.opaque && usage == TextureUsage::kColor && !traits.black_and_white ? kAstc6x6 : kAstc4x4;
  }
  if (!traits.opaque) return kBc3;
  if (usage == TextureUsage::kNormal) return kBc5;
  return usage == TextureUsage::kData && traits.grey ? kBc4 : kBc1;
}

}  // namespace assetc::builders
