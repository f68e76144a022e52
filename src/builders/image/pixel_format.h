// The formats that a texture can be stored in, described as KTX2 needs them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "builders/image/image.h"

namespace assetc::builders {

enum class PixelFormat : uint8_t {
  kRgba8,
  kRgb8,
  kRgb565,
  kRgba4444,
  kRgba5551,
  kA8,
  kR16,
  kBc1,
  kBc3,
  kBc4,
  kBc5,
  kAstc4x4,
  kAstc5x5,
  kAstc6x6,
  kAstc8x8,
};

// The colour models of the Khronos Data Format Specification.
enum class ColorModel : uint8_t { kRgba = 1, kBc1 = 128, kBc3 = 130, kBc4 = 131, kBc5 = 132, kAstc = 162 };

// A run of bits in a texel block. For ColorModel::kRgba, channels 0 to 2 are red, green and blue.
struct FormatSample {
  static constexpr uint8_t kAlpha = 15;

  uint8_t channel = 0;
  uint8_t offset = 0;
  uint8_t bits = 0;  // 0 marks an unused entry.
};

struct FormatInfo {
  std::string_view name;
  uint32_t vk_linear;  // A VkFormat.
  uint32_t vk_srgb;    // The same as vk_linear where Vulkan has no sRGB twin, and 0 where it holds no colour.
  uint32_t block_side;
  uint32_t block_bytes;
  bool has_alpha;
  ColorModel model;
  std::array<FormatSample, 4> samples;
  std::string_view swizzle{};

  bool IsCompressed() const { return model != ColorModel::kRgba; }
  size_t BytesFor(Extent size) const {
    return size_t{DivideUp(size.width, block_side)} * DivideUp(size.height, block_side) * block_bytes;
  }
};

// In the order of PixelFormat.
std::span<const FormatInfo> AllFormats();
inline const FormatInfo& InfoOf(PixelFormat format) { return AllFormats()[static_cast<size_t>(format)]; }

}  // namespace assetc::builders
