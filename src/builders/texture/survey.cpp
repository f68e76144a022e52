#include "builders/texture/survey.h"

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cmath>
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

NormalEvidence WeighNormals(const Image& image) {
  double count = 0;
  double near_unit = 0;
  double unit = 0;
  double tilted = 0;
  double sum_x = 0;
  double sum_y = 0;
  ForSampleRows(image, [&](uint32_t row) {
    for (const Pixel pixel : image.Row(row)) {
      if (Alpha(pixel) == 0) continue;
      ++count;
      if (Blue(pixel) < 122) continue;  // It faces inward, by more than rounding.
      const auto axis = [](uint32_t value) { return value / 127.5 - 1; };
      const double x = axis(Red(pixel));
      const double y = axis(Green(pixel));
      const double z = axis(Blue(pixel));
      const double error = std::abs(x * x + y * y + z * z - 1);
      near_unit += error < 0.3 ? 1 : 0;
      unit += error < 0.1 ? 1 : 0;
      tilted += x * x + y * y > 0.01 ? 1 : 0;
      sum_x += x;
      sum_y += y;
    }
  });
  if (near_unit <= 0.9 * count) return NormalEvidence::kNone;
  // A sky is near unit length too, but leans one way. Plain lavender does not lean, but has no relief.
  const bool is_relief = tilted > 0.1 * count && std::max(std::abs(sum_x), std::abs(sum_y)) < 0.05 * count;
  return unit > 0.9 * count && is_relief ? NormalEvidence::kCertain : NormalEvidence::kPossible;
}

}  // namespace assetc::builders
