#include "builders/texture/encode.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "builders/texture/mips.h"

namespace assetc::builders {
namespace {

template <uint32_t kBits>
constexpr uint32_t Narrow(uint32_t value) {
  return (value * ((1U << kBits) - 1) + 127) / 255;
}

// Stores the low kBytes of convert(pixel) for each pixel.
template <size_t kBytes, typename Convert>
void StorePixels(std::span<const Pixel> pixels, uint8_t* __restrict out, Convert convert) {
  for (size_t i = 0; i < pixels.size(); ++i) {
    const uint32_t value = convert(pixels[i]);
    for (size_t byte = 0; byte < kBytes; ++byte)
      out[i * kBytes + byte] = static_cast<uint8_t>(value >> (8 * byte));
  }
}

template <uint32_t kRed, uint32_t kGreen, uint32_t kBlue, uint32_t kAlpha>
void StorePacked(std::span<const Pixel> pixels, uint8_t* out) {
  StorePixels<2>(pixels, out, [](Pixel pixel) {
    const uint32_t red_green = Narrow<kRed>(Red(pixel)) << kGreen | Narrow<kGreen>(Green(pixel));
    return (red_green << kBlue | Narrow<kBlue>(Blue(pixel))) << kAlpha | Narrow<kAlpha>(Alpha(pixel));
  });
}

void EncodePixels(std::span<const Pixel> pixels, PixelFormat format, uint8_t* out) {
  switch (format) {
    case PixelFormat::kRgb8:
      return StorePixels<3>(pixels, out, [](Pixel pixel) { return pixel; });
    case PixelFormat::kRgb565:
      return StorePacked<5, 6, 5, 0>(pixels, out);
    case PixelFormat::kRgba4444:
      return StorePacked<4, 4, 4, 4>(pixels, out);
    case PixelFormat::kRgba5551:
      return StorePacked<5, 5, 5, 1>(pixels, out);
    case PixelFormat::kA8:
      return StorePixels<1>(pixels, out, [](Pixel pixel) { return Alpha(pixel); });
    case PixelFormat::kR16:
      return StorePixels<2>(pixels, out, [](Pixel pixel) { return pixel; });
    default:
      std::memcpy(out, pixels.data(), pixels.size_bytes());
  }
}

// Hidden colours would take up the few colours that a block has room for.
void ReplaceHiddenColors(std::span<Pixel> block) {
  if (std::ranges::all_of(block, Alpha)) return;
  VisibleColor color;
  for (const Pixel pixel : block) color.Add(pixel);
  if (color.Any())
    std::ranges::replace_if(
        block, [](Pixel pixel) { return Alpha(pixel) == 0; }, color.Mean());
}

// The blocks of a band, each distinct one once. Sprite sheets and masks repeat most of theirs.
template <uint32_t kSide>
class BandBlocks {
 public:
  static constexpr size_t kPixels = size_t{kSide} * kSide;

  BandBlocks(const Image& image, uint32_t begin, uint32_t end) {
    const size_t count = size_t{DivideUp(image.Width(), kSide)} * DivideUp(end - begin, kSide);
    pixels_ = std::make_unique_for_overwrite<Pixel[]>(count * kPixels);
    order_.reserve(count);
    seen_.resize(std::bit_ceil(2 * count));
    for (uint32_t y = begin; y < end; y += kSide) {
      // Past the edge, the last row and column repeat.
      std::array<const Pixel*, kSide> rows{};
      for (uint32_t j = 0; j < kSide; ++j) rows[j] = image.Row(std::min(y + j, end - 1)).data();
      for (uint32_t x = 0; x < image.Width(); x += kSide) Add(rows, x, image.Width());
    }
  }

  std::span<Pixel> Distinct() { return {pixels_.get(), distinct_ * kPixels}; }
  // For each block of the band, its position among the distinct ones.
  const std::vector<uint32_t>& Order() const { return order_; }

 private:
  Pixel* Block(uint32_t index) { return &pixels_[index * kPixels]; }
  bool IsSameAsNew(uint32_t index) {
    Pixel differences = 0;
    for (size_t i = 0; i < kPixels; ++i) differences |= Block(index)[i] ^ Block(distinct_)[i];
    return differences == 0;
  }

  void Add(const std::array<const Pixel*, kSide>& rows, uint32_t x, uint32_t width) {
    Pixel* block = Block(distinct_);
    if (x + kSide <= width) {
      for (size_t j = 0; j < kSide; ++j) std::memcpy(block + j * kSide, rows[j] + x, kSide * sizeof(Pixel));
    } else {
      for (uint32_t i = 0; i < kPixels; ++i) block[i] = rows[i / kSide][std::min(x + i % kSide, width - 1)];
    }
    if (!order_.empty() && IsSameAsNew(order_.back())) {
      order_.push_back(order_.back());
      return;
    }
    // A block that loses its slot is merely encoded again, to the same bytes.
    const std::string_view bytes(reinterpret_cast<const char*>(block), kPixels * sizeof(Pixel));
    uint32_t& slot = seen_[std::hash<std::string_view>()(bytes) & (seen_.size() - 1)];
    if (slot == 0 || !IsSameAsNew(slot - 1)) slot = ++distinct_;
    order_.push_back(slot - 1);
  }

  std::unique_ptr<Pixel[]> pixels_;
  uint32_t distinct_ = 0;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> seen_;  // By hash: the position of a distinct block plus one, or 0.
};

template <uint32_t kSide>
void EncodeBlocks(const Image& image, uint32_t begin, uint32_t end, const Encoding& encoding, uint8_t* out) {
  constexpr size_t kPixels = BandBlocks<kSide>::kPixels;
  const FormatInfo& format = InfoOf(encoding.format);
  BandBlocks<kSide> blocks(image, begin, end);
  const std::span<Pixel> pixels = blocks.Distinct();
  if (encoding.is_color && format.has_alpha) {
    for (size_t at = 0; at < pixels.size(); at += kPixels) ReplaceHiddenColors(pixels.subspan(at, kPixels));
  }
  std::vector<uint8_t> encoded(pixels.size() / kPixels * format.block_bytes);
  if (format.model == ColorModel::kAstc) {
    EncodeAstcBlocks(pixels, encoding, encoded);
  } else {
    EncodeBcBlocks(pixels, encoding.format, encoded);
  }
  const size_t block_bytes = format.block_bytes;
  for (const size_t index : blocks.Order()) {
    for (size_t at = 0; at < block_bytes; at += 8, out += 8)
      std::memcpy(out, &encoded[index * block_bytes + at], 8);
  }
}

}  // namespace

void EncodeLevel(sdk::JobContext& context, const Image& image, const Encoding& encoding,
                 std::span<uint8_t> out) {
  const FormatInfo& format = InfoOf(encoding.format);
  ForEachBand(context, image.Size(), format.block_side, [&](uint32_t begin, uint32_t end) {
    uint8_t* band = out.data() + format.BytesFor({image.Width(), begin});
    switch (format.block_side) {
      case 4:
        return EncodeBlocks<4>(image, begin, end, encoding, band);
      case 5:
        return EncodeBlocks<5>(image, begin, end, encoding, band);
      case 6:
        return EncodeBlocks<6>(image, begin, end, encoding, band);
      case 8:
        return EncodeBlocks<8>(image, begin, end, encoding, band);
      default:
        return EncodePixels(image.Rows(begin, end), encoding.format, band);
    }
  });
}

}  // namespace assetc::builders
