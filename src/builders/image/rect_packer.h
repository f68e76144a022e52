// Places rectangles side by side on one small page.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "builders/image/image.h"

namespace assetc::builders {

struct PageLayout {
  Extent size;              // Multiples of 4, where the limit allows.
  std::vector<Rect> rects;  // In the order given.
};

// Nothing if they do not fit on a square of `max_side`.
std::optional<PageLayout> PackRects(std::span<const Extent> sizes, uint32_t max_side);

}  // namespace assetc::builders
