// An image in memory, and the way that work on one is spread over the pool.
#pragma once

#include <assetc/builder.h>

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>

namespace assetc::builders {

inline constexpr uint32_t kMaxImageSide = 16384;

// The bytes red, green, blue and straight alpha, in that order in memory.
using Pixel = uint32_t;
static_assert(std::endian::native == std::endian::little);

inline constexpr Pixel kAlphaBits = 0xff000000;
inline constexpr Pixel kColorBits = 0x00ffffff;

constexpr uint32_t Red(Pixel pixel) { return pixel & 0xff; }
constexpr uint32_t Green(Pixel pixel) { return (pixel >> 8) & 0xff; }
constexpr uint32_t Blue(Pixel pixel) { return (pixel >> 16) & 0xff; }
constexpr uint32_t Alpha(Pixel pixel) { return pixel >> 24; }
constexpr Pixel MakePixel(uint32_t red, uint32_t green, uint32_t blue, uint32_t alpha) {
  return red | green << 8 | blue << 16 | alpha << 24;
}

struct Extent {
  uint32_t width = 0;
  uint32_t height = 0;

  size_t Area() const { return size_t{width} * height; }
  // The size of the next mip level.
  Extent Halved() const { return {width > 1 ? width / 2 : 1, height > 1 ? height / 2 : 1}; }
  bool operator==(const Extent&) const = default;
};

struct Rect {
  uint32_t x = 0;
  uint32_t y = 0;
  Extent size{};
};

// Rows run from the top, with no gaps.
class Image {
 public:
  Image() = default;
  // The pixels start out undefined.
  explicit Image(Extent size);
  // Takes over pixels that came from malloc.
  Image(Extent size, void* pixels) : size_(size), pixels_(static_cast<Pixel*>(pixels)) {}

  Extent Size() const { return size_; }
  uint32_t Width() const { return size_.width; }
  uint32_t Height() const { return size_.height; }

  std::span<Pixel> Rows(uint32_t begin, uint32_t end) {
    return {pixels_.get() + size_t{begin} * size_.width, size_t{end - begin} * size_.width};
  }
  std::span<const Pixel> Rows(uint32_t begin, uint32_t end) const {
    return {pixels_.get() + size_t{begin} * size_.width, size_t{end - begin} * size_.width};
  }
  std::span<Pixel> Row(uint32_t y) { return Rows(y, y + 1); }
  std::span<const Pixel> Row(uint32_t y) const { return Rows(y, y + 1); }
  std::span<Pixel> Pixels() { return Rows(0, size_.height); }

 private:
  struct Free {
    void operator()(Pixel* pixels) const { std::free(pixels); }
  };

  Extent size_;
  std::unique_ptr<Pixel, Free> pixels_;
};

// Ends the builder's call if the build was cancelled.
void StopIfCancelled(const sdk::Context& context);

// How many rows ForEachBand gives to one call: a multiple of `step`, and little enough work to cancel soon.
uint32_t BandHeight(Extent size, uint32_t step);
// Calls body(first row, end row) in parallel until the rows of `size` are covered.
void ForEachBand(sdk::JobContext& context, Extent size, uint32_t step,
                 const std::function<void(uint32_t, uint32_t)>& body);

constexpr uint32_t DivideUp(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }

}  // namespace assetc::builders
