// What the preset and the `texture` settings ask for. Whatever is left open, the image decides.
#pragma once

#include <assetc/builder.h>

#include <optional>

#include "builders/image/pixel_format.h"

namespace assetc::builders {

enum class TexturePreset : uint8_t { kGeneric, kDesktop, kMobile, kMcu };
// kWideData is one channel of 16 bits, in the place of a Pixel's red and green. No setting names it.
enum class TextureUsage : uint8_t { kColor, kNormal, kData, kWideData };
enum class AstcQuality : uint8_t { kFastest, kFast, kMedium, kThorough };

struct TextureSettings {
  TexturePreset preset = TexturePreset::kGeneric;
  bool passes_through = false;  // An image file ships as it is.
  bool holds_sprites = false;
  std::optional<PixelFormat> format;
  std::optional<TextureUsage> usage;
  std::optional<bool> compress;
  std::optional<bool> mips;
  uint32_t max_size = kMaxImageSide;
  AstcQuality quality = AstcQuality::kFast;
  std::optional<Pixel> chroma_key;  // The colour that stands for transparent, with no alpha bits.
};

// Sets `key` if the table `value`, which messages call `name`, enables one. False if it reported an error.
bool ReadChromaKey(sdk::Context& context, std::string name, const sdk::Value& value,
                   std::optional<Pixel>& key);
// The pixel, made transparent if it has the key's colour.
constexpr Pixel WithChromaKey(Pixel pixel, Pixel key) { return (pixel & kColorBits) == key ? key : pixel; }

// Nothing if it reported an error.
std::optional<TextureSettings> ReadTextureSettings(sdk::Context& context);

}  // namespace assetc::builders
