// Makes mip levels, and readies a level for filtering on the device.
#pragma once

#include "builders/image/image.h"
#include "builders/texture/texture_settings.h"

namespace assetc::builders {

// The next level. Each pixel is the mean of just the area that it covers, at odd sizes too. Colour is
// averaged in linear light and weighted by alpha, data as it is, and normals come out at unit length.
Image HalveImage(sdk::JobContext& context, const Image& image, TextureUsage usage);

// Scales each normal to unit length.
void NormalizeImage(sdk::JobContext& context, Image& image);

// Gives each transparent pixel the colour of its visible neighbours, if it has any. A GPU's bilinear filter
// mixes the two without regard to alpha.
void SpreadVisibleColor(sdk::JobContext& context, Image& image);

// Sums the colours of visible pixels, weighted by alpha.
class VisibleColor {
 public:
  void Add(Pixel pixel) {
    red_ += Red(pixel) * Alpha(pixel);
    green_ += Green(pixel) * Alpha(pixel);
    blue_ += Blue(pixel) * Alpha(pixel);
    weight_ += Alpha(pixel);
  }
  bool Any() const { return weight_ > 0; }
  // Fully transparent. Needs Any().
  Pixel Mean() const { return MakePixel(red_ / weight_, green_ / weight_, blue_ / weight_, 0); }

 private:
  uint32_t red_ = 0;
  uint32_t green_ = 0;
  uint32_t blue_ = 0;
  uint32_t weight_ = 0;
};

}  // namespace assetc::builders
