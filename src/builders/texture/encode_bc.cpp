#include <array>
#include <cstring>

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#include <stb_dxt.h>

#include "builders/texture/encode.h"

namespace assetc::builders {

void EncodeBcBlocks(std::span<const Pixel> blocks, PixelFormat format, std::span<uint8_t> out) {
  constexpr size_t kPixels = 16;
  const size_t block_bytes = InfoOf(format).block_bytes;
  for (size_t index = 0; index < blocks.size() / kPixels; ++index) {
    const auto* rgba = reinterpret_cast<const uint8_t*>(&blocks[index * kPixels]);
    uint8_t* block = &out[index * block_bytes];
    if (format == PixelFormat::kBc1 || format == PixelFormat::kBc3) {
      stb_compress_dxt_block(block, rgba, format == PixelFormat::kBc3 ? 1 : 0, STB_DXT_HIGHQUAL);
      continue;
    }
    // BC4 is one block for red, and BC5 adds one for green.
    for (size_t channel = 0; channel < block_bytes / 8; ++channel) {
      std::array<uint8_t, kPixels> values{};
      for (size_t i = 0; i < kPixels; ++i) values[i] = rgba[4 * i + channel];
      stb_compress_bc4_block(block + 8 * channel, values.data());
    }
  }
}

}  // namespace assetc::builders
