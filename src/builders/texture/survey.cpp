#include "builders/texture/survey.h"

#include <algorithm>
#include <atomic>
#include <bitset>
#include <unordered_set>

namespace assetc::builders {
namespace {

constexpr size_t kPixelArtColors = 1024;
constexpr size_t kPixelArtAlphaLevels = 8;
constexpr int kHardStep = 8;

// Calls visit(y) for up to 64 evenly spread rows.
template <typename Visit>
void ForSampleRows(const Image& image, Visit visit) {
  // An odd stride does not fall in step with tiles, or with pixels that were scaled up.
  const uint32_t stride = DivideUp(image.Height(), 64) | 1;
  for (uint32_t y = stride / 2; y < image.Height(); y += stride) visit(y);
}

bool IsHardStep(Pixel a, Pixel b) {
  const auto far = [&](auto channel) {
    return std::abs(static_cast<int>(channel(a)) - static_cast<int>(channel(b))) > kHardStep;
  };
  return far(Red) || far(Green) || far(Blue) || far(Alpha);
}

bool HasSmallPalette(const Image& image) {
  std::unordered_set<Pixel> colors;
  std::bitset<256> alpha_levels;
  const auto is_small = [&] {
    return colors.size() <= kPixelArtColors && alpha_levels.count() <= kPixelArtAlphaLevels;
  };
  ForSampleRows(image, [&](uint32_t y) {
    if (!is_small()) return;
    Pixel last = 0;
    for (const Pixel pixel : image.Row(y)) {
      if (pixel == last || Alpha(pixel) == 0) continue;
      colors.insert(last = pixel);
      alpha_levels[Alpha(pixel)] = true;
    }
  });
  return is_small();
}

}  // namespace

ImageTraits SurveyImage(sdk::JobContext& context, const Image& image) {
  // Each gathers bits that only a counterexample sets.
  std::atomic<uint32_t> see_through = 0;
  std::atomic<uint32_t> tinted = 0;
  std::atomic<uint32_t> dark = 0;
  std::atomic<uint32_t> midtone = 0;
  ForEachBand(context, image.Size(), 1, [&](uint32_t begin, uint32_t end) {
    uint32_t clear_bits = 0;
    uint32_t channel_changes = 0;
    uint32_t visible_clear_bits = 0;
    uint32_t bit_changes = 0;
    for (const Pixel pixel : image.Rows(begin, end)) {
      clear_bits |= ~pixel;
      channel_changes |= pixel ^ (pixel >> 8);
      visible_clear_bits |= ~pixel & (0 - static_cast<uint32_t>(Alpha(pixel) != 0));
      bit_changes |= pixel ^ (pixel >> 1);
    }
    see_through |= clear_bits & kAlphaBits;
    tinted |= channel_changes & 0xffff;
    dark |= visible_clear_bits & kColorBits;
    midtone |= bit_changes & (kColorBits >> 1);
  });
  return {see_through == 0, tinted == 0, dark == 0, see_through == 0 && midtone == 0};
}

bool LooksLikePixelArt(const Image& image) {
  size_t visible = 0;
  size_t repeats = 0;
  size_t steps = 0;
  size_t hard_steps = 0;
  ForSampleRows(image, [&](uint32_t y) {
    const std::span<const Pixel> row = image.Row(y);
    const std::span<const Pixel> above = image.Row(y > 0 ? y - 1 : std::min(1U, image.Height() - 1));
    for (size_t x = 1; x < row.size(); ++x) {
      if (Alpha(row[x]) == 0) continue;
      ++visible;
      repeats += row[x] == row[x - 1] || row[x] == above[x] ? 1 : 0;
      for (const Pixel neighbor : {row[x - 1], above[x]}) {
        steps += neighbor != row[x] ? 1 : 0;
        hard_steps += IsHardStep(neighbor, row[x]) ? 1 : 0;
      }
    }
  });
  return 2 * hard_steps > steps && (2 * repeats > visible || HasSmallPalette(image));
}

bool LooksLikeNormalMap(const Image& image) {
  size_t count = 0;
  size_t normals = 0;
  ForSampleRows(image, [&](uint32_t y) {
    for (const Pixel pixel : image.Row(y)) {
      if (Alpha(pixel) == 0) continue;
      const auto axis = [](uint32_t value) { return static_cast<float>(value) / 127.5F - 1; };
      const float x = axis(Red(pixel));
      const float up = axis(Green(pixel));
      const float out = axis(Blue(pixel));
      const float squared_length = x * x + up * up + out * out;
      ++count;
      normals += out > -0.05F && squared_length > 0.7F && squared_length < 1.3F ? 1 : 0;
    }
  });
  return 10 * normals > 9 * count;
}

}  // namespace assetc::builders
