// Turns one mip level into the bytes of a pixel format.
#pragma once

#include <span>
#include <string>

#include "builders/image/pixel_format.h"
#include "builders/texture/texture_settings.h"

namespace assetc::builders {

struct Encoding {
  PixelFormat format;
  bool is_color;  // sRGB values, and alpha that hides them.
  AstcQuality quality;
};

// `out` has the size that FormatInfo::BytesFor gives.
void EncodeLevel(sdk::JobContext& context, const Image& image, const Encoding& encoding,
                 std::span<uint8_t> out);

// The two block compressors. `blocks` holds one block after another, each row by row.
void EncodeBcBlocks(std::span<const Pixel> blocks, PixelFormat format, std::span<uint8_t> out);
void EncodeAstcBlocks(std::span<const Pixel> blocks, const Encoding& encoding, std::span<uint8_t> out);
std::string AstcLibraryVersion();

}  // namespace assetc::builders
