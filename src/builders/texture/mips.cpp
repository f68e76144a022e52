#include "builders/texture/mips.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace assetc::builders {
namespace {

using Float4 = float __attribute__((vector_size(16)));

uint32_t RoundToByte(float value) { return static_cast<uint32_t>(std::clamp(value + 0.5F, 0.0F, 255.0F)); }

// Between stored values and the quantities that may be averaged.
struct MipTables {
  static constexpr size_t kLightSteps = 1 << 14;  // Five to the smallest step of sRGB.

  std::array<float, 256> light{};  // Of an sRGB value, from 0 to kLightSteps.
  std::array<float, 256> identity{};
  std::array<float, 256> coverage{};  // The weight of an alpha value.
  std::array<float, 256> ones{};
  std::array<uint8_t, kLightSteps + 1> srgb{};

  MipTables() {
    const auto to_light = [](double value) {
      const double v = value / 255;
      return kLightSteps * (v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4));
    };
    size_t step = 0;
    for (size_t value = 0; value < 256; ++value) {
      identity[value] = coverage[value] = static_cast<float>(value);
      light[value] = static_cast<float>(to_light(identity[value]));
      ones[value] = 1;
      const double next = to_light(identity[value] + 0.5);
      for (; step <= kLightSteps && static_cast<double>(step) < next; ++step) {
        srgb[step] = static_cast<uint8_t>(value);
      }
    }
    coverage[0] = 1e-9F;  // Counts only where nothing is visible, so that colour is kept there too.
  }
};

const MipTables& TheMipTables() {
  static const MipTables kTables;
  return kTables;
}

Pixel UnitNormal(float red, float green, float blue, uint32_t alpha) {
  const float x = red - 127.5F;
  const float y = green - 127.5F;
  const float z = blue - 127.5F;
  const float length = std::sqrt(x * x + y * y + z * z);
  if (length < 2) return MakePixel(128, 128, 255, alpha);  // They cancelled out.
  const auto axis = [&](float value) { return RoundToByte(value * 127.5F / length + 127.5F); };
  return MakePixel(axis(x), axis(y), axis(z), alpha);
}

// The source pixels under one pixel of the next level, along one axis: two, or three if `size` is odd.
struct Taps {
  std::array<uint32_t, 3> at;
  std::array<float, 3> weight;

  Taps(uint32_t size, uint32_t index) : at{2 * index, 2 * index + 1, 2 * index + 2}, weight{0.5F, 0.5F, 0} {
    if (size == 1) {
      at = {};
    } else if (size % 2 == 1) {
      const auto share = [&](uint32_t part) { return static_cast<float>(part) / static_cast<float>(size); };
      weight = {share(size / 2 - index), share(size / 2), share(index + 1)};
    }
  }
};

template <size_t kAcross, size_t kDown>
void HalveRow(const Image& image, const std::vector<Taps>& columns, const Taps& down, TextureUsage usage,
              std::span<Pixel> out) {
  const MipTables& tables = TheMipTables();
  const bool is_color = usage == TextureUsage::kColor;
  const float* decode = (is_color ? tables.light : tables.identity).data();
  const float* coverage = (is_color ? tables.coverage : tables.ones).data();
  std::array<const Pixel*, kDown> rows{};
  for (size_t j = 0; j < kDown; ++j) rows[j] = image.Row(down.at[j]).data();

  for (size_t x = 0; x < out.size(); ++x) {
    const Taps& across = columns[x];
    const Pixel first = rows[0][across.at[0]];
    Pixel differences = 0;
    for (const Pixel* row : rows) {
      for (size_t i = 0; i < kAcross; ++i) differences |= row[across.at[i]] ^ first;
    }
    if (differences == 0 && usage != TextureUsage::kNormal) {
      out[x] = first;
      continue;
    }

    Float4 sum{};  // Red, green, blue and their weight.
    float alpha = 0;
    for (size_t j = 0; j < kDown; ++j) {
      for (size_t i = 0; i < kAcross; ++i) {
        const Pixel pixel = rows[j][across.at[i]];
        const float area = down.weight[j] * across.weight[i];
        const Float4 color{decode[Red(pixel)], decode[Green(pixel)], decode[Blue(pixel)], 1};
        sum += color * (area * coverage[Alpha(pixel)]);
        alpha += area * tables.identity[Alpha(pixel)];
      }
    }
    const Float4 mean = sum / sum[3];
    if (is_color) {
      const Float4 step = mean + 0.5F;
      const auto encode = [&](int channel) { return tables.srgb[static_cast<uint32_t>(step[channel])]; };
      out[x] = MakePixel(encode(0), encode(1), encode(2), RoundToByte(alpha));
    } else if (usage == TextureUsage::kNormal) {
      out[x] = UnitNormal(mean[0], mean[1], mean[2], RoundToByte(alpha));
    } else if (usage == TextureUsage::kWideData) {
      out[x] = static_cast<Pixel>(std::lrint(mean[0] + 256 * mean[1]));
    } else {
      out[x] =
          MakePixel(RoundToByte(mean[0]), RoundToByte(mean[1]), RoundToByte(mean[2]), RoundToByte(alpha));
    }
  }
}

void SpreadInRow(Image& image, uint32_t y) {
  constexpr uint32_t kRun = 16;
  const uint32_t width = image.Width();
  Pixel* row = image.Row(y).data();
  const Pixel* above = image.Row(y > 0 ? y - 1 : y).data();
  const Pixel* below = image.Row(std::min(y + 1, image.Height() - 1)).data();
  for (uint32_t start = 0; start < width; start += kRun) {
    const uint32_t end = std::min(start + kRun, width);
    // Most of a sprite sheet is far from anything visible.
    Pixel nearby = 0;
    for (size_t x = start; x < end; ++x) nearby |= above[x] | row[x] | below[x];
    for (const uint32_t x : {std::max(start, 1U) - 1, std::min(end, width - 1)}) {
      nearby |= above[x] | row[x] | below[x];
    }
    if (Alpha(nearby) == 0) continue;

    for (uint32_t x = start; x < end; ++x) {
      if (Alpha(row[x]) != 0) continue;
      const uint32_t left = std::max(x, 1U) - 1;
      const uint32_t right = std::min(x + 1, width - 1);
      const std::array around{above[left], above[x],    above[right], row[left],
                              row[right],  below[left], below[x],     below[right]};
      Pixel any = 0;
      for (const Pixel neighbor : around) any |= neighbor;
      if (Alpha(any) == 0) continue;
      VisibleColor color;
      for (const Pixel neighbor : around) color.Add(neighbor);
      row[x] = color.Mean();
    }
  }
}

}  // namespace

Image HalveImage(sdk::JobContext& context, const Image& image, TextureUsage usage) {
  Image half(image.Size().Halved());
  std::vector<Taps> columns;
  for (uint32_t x = 0; x < half.Width(); ++x) columns.emplace_back(image.Width(), x);
  const bool odd_width = image.Width() % 2 == 1;
  const auto halve_row = image.Height() % 2 == 1 ? (odd_width ? HalveRow<3, 3> : HalveRow<2, 3>)
                                                 : (odd_width ? HalveRow<3, 2> : HalveRow<2, 2>);
  ForEachBand(context, half.Size(), 1, [&](uint32_t begin, uint32_t end) {
    for (uint32_t y = begin; y < end; ++y)
      halve_row(image, columns, Taps(image.Height(), y), usage, half.Row(y));
  });
  return half;
}

void NormalizeImage(sdk::JobContext& context, Image& image) {
  ForEachBand(context, image.Size(), 1, [&](uint32_t begin, uint32_t end) {
    for (Pixel& pixel : image.Rows(begin, end)) {
      pixel = UnitNormal(static_cast<float>(Red(pixel)), static_cast<float>(Green(pixel)),
                         static_cast<float>(Blue(pixel)), Alpha(pixel));
    }
  });
}

void SpreadVisibleColor(sdk::JobContext& context, Image& image) {
  // A row reads the rows beside it, so bands that touch take turns. Their order does not show in the result.
  const uint32_t band_height = BandHeight(image.Size(), 1);
  for (const uint32_t turn : {0U, 1U}) {
    ForEachBand(context, image.Size(), 1, [&](uint32_t begin, uint32_t end) {
      if (begin / band_height % 2 != turn) return;
      for (uint32_t y = begin; y < end; ++y) SpreadInRow(image, y);
    });
  }
}

}  // namespace assetc::builders
