#include "builders/image/rect_packer.h"

#include <algorithm>
#include <cmath>

// The order in which qsort leaves equal rectangles depends on the C library.
#define STBRP_SORT(rects, count, size, compare) \
  std::stable_sort((rects), (rects) + (count),  \
                   [](const stbrp_rect& a, const stbrp_rect& b) { return compare(&a, &b) < 0; })
#define STBRP_STATIC
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb_rect_pack.h>

namespace assetc::builders {
namespace {

std::optional<PageLayout> PackWithin(std::span<const Extent> sizes, Extent page) {
  std::vector<stbrp_rect> rects(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    rects[i].w = static_cast<stbrp_coord>(sizes[i].width);
    rects[i].h = static_cast<stbrp_coord>(sizes[i].height);
  }
  std::vector<stbrp_node> nodes(page.width);
  stbrp_context packer;
  stbrp_init_target(&packer, static_cast<int>(page.width), static_cast<int>(page.height), nodes.data(),
                    static_cast<int>(nodes.size()));
  stbrp_setup_heuristic(&packer, STBRP_HEURISTIC_Skyline_BL_sortHeight);
  if (stbrp_pack_rects(&packer, rects.data(), static_cast<int>(rects.size())) == 0) return std::nullopt;

  PageLayout layout{{1, 1}, {}};
  for (size_t i = 0; i < sizes.size(); ++i) {
    const Rect rect{static_cast<uint32_t>(rects[i].x), static_cast<uint32_t>(rects[i].y), sizes[i]};
    layout.size.width = std::max(layout.size.width, rect.x + rect.size.width);
    layout.size.height = std::max(layout.size.height, rect.y + rect.size.height);
    layout.rects.push_back(rect);
  }
  layout.size = {std::min(DivideUp(layout.size.width, 4) * 4, page.width),
                 std::min(DivideUp(layout.size.height, 4) * 4, page.height)};
  return layout;
}

}  // namespace

std::optional<PageLayout> PackRects(std::span<const Extent> sizes, uint32_t max_side) {
  size_t area = 0;
  for (const Extent size : sizes) area += size.Area();
  if (area > size_t{max_side} * max_side) return std::nullopt;
  // Start from a square that has just the room, and grow it by an eighth at a time.
  for (auto side = static_cast<uint32_t>(std::sqrt(static_cast<double>(area)));; side += side / 8 + 1) {
    side = std::min(side / 4 * 4 + 4, max_side);
    std::optional<PageLayout> layout = PackWithin(sizes, {side, side});
    if (layout || side == max_side) return layout;
  }
}

}  // namespace assetc::builders
