#include "builders/image/pixel_format.h"

namespace assetc::builders {

std::span<const FormatInfo> AllFormats() {
  using enum ColorModel;
  constexpr uint8_t kAlpha = FormatSample::kAlpha;
  static constexpr FormatInfo kFormats[] = {
      {"rgba8", 37, 43, 1, 4, true, kRgba, {{{0, 0, 8}, {1, 8, 8}, {2, 16, 8}, {kAlpha, 24, 8}}}},
      {"rgb8", 23, 29, 1, 3, false, kRgba, {{{0, 0, 8}, {1, 8, 8}, {2, 16, 8}}}},
      {"rgb565", 4, 4, 1, 2, false, kRgba, {{{2, 0, 5}, {1, 5, 6}, {0, 11, 5}}}},
      {"rgba4444", 2, 2, 1, 2, true, kRgba, {{{kAlpha, 0, 4}, {2, 4, 4}, {1, 8, 4}, {0, 12, 4}}}},
      {"rgba5551", 6, 6, 1, 2, true, kRgba, {{{kAlpha, 0, 1}, {2, 1, 5}, {1, 6, 5}, {0, 11, 5}}}},
      // Few readers know Vulkan's own A8, and all know R8.
      {"a8", 9, 0, 1, 1, true, kRgba, {{{0, 0, 8}}}, "111r"},
      {"r16", 70, 0, 1, 2, false, kRgba, {{{0, 0, 16}}}, "rrr1"},
      {"bc1", 131, 132, 4, 8, false, kBc1, {{{0, 0, 64}}}},
      {"bc3", 137, 138, 4, 16, true, kBc3, {{{kAlpha, 0, 64}, {0, 64, 64}}}},
      {"bc4", 139, 0, 4, 8, false, kBc4, {{{0, 0, 64}}}, "rrr1"},
      {"bc5", 141, 0, 4, 16, false, kBc5, {{{0, 0, 64}, {1, 64, 64}}}},
      {"astc4x4", 157, 158, 4, 16, true, kAstc, {{{0, 0, 128}}}},
      {"astc5x5", 161, 162, 5, 16, true, kAstc, {{{0, 0, 128}}}},
      {"astc6x6", 165, 166, 6, 16, true, kAstc, {{{0, 0, 128}}}},
      {"astc8x8", 171, 172, 8, 16, true, kAstc, {{{0, 0, 128}}}},
  };
  return kFormats;
}

}  // namespace assetc::builders
