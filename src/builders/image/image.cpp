#include "builders/image/image.h"

#include <algorithm>
#include <new>
#include <stdexcept>

namespace assetc::builders {

Image::Image(Extent size) : Image(size, std::malloc(std::max<size_t>(size.Area(), 1) * sizeof(Pixel))) {
  if (!pixels_) throw std::bad_alloc();
}

void StopIfCancelled(const sdk::Context& context) {
  if (context.Cancelled()) throw std::runtime_error("cancelled");
}

uint32_t BandHeight(Extent size, uint32_t step) {
  constexpr uint32_t kBandPixels = 1 << 16;
  return DivideUp(DivideUp(kBandPixels, size.width), step) * step;
}

void ForEachBand(sdk::JobContext& context, Extent size, uint32_t step,
                 const std::function<void(uint32_t, uint32_t)>& body) {
  const uint32_t rows = BandHeight(size, step);
  if (size.height <= rows) {
    body(0, size.height);
    return;
  }
  context.ParallelFor(DivideUp(size.height, rows), [&](size_t band) {
    if (context.Cancelled()) return;
    const uint32_t begin = static_cast<uint32_t>(band) * rows;
    body(begin, std::min(begin + rows, size.height));
  });
  StopIfCancelled(context);
}

}  // namespace assetc::builders
