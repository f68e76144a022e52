#include "builders/sprite/atlas_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "builders/image/rect_packer.h"
#include "builders/texture/decode.h"

namespace assetc::builders {
namespace {

// One pixel, if nothing is visible.
Rect VisibleBounds(const Image& image) {
  uint32_t left = image.Width();
  uint32_t top = image.Height();
  uint32_t right = 0;
  uint32_t bottom = 0;
  for (uint32_t y = 0; y < image.Height(); ++y) {
    const std::span<const Pixel> row = image.Row(y);
    for (uint32_t x = 0; x < image.Width(); ++x) {
      if (Alpha(row[x]) == 0) continue;
      left = std::min(left, x);
      right = std::max(right, x + 1);
      top = std::min(top, y);
      bottom = y + 1;
    }
  }
  return bottom == 0 ? Rect{0, 0, {1, 1}} : Rect{left, top, {right - left, bottom - top}};
}

// The padding repeats the sprite's edge, so that filtering there finds the sprite's own colours.
void DrawPadded(const Image& sprite, const Placement& placement, uint32_t padding, Image& page) {
  const auto& [kept, on_page] = placement;
  for (uint32_t y = 0; y < kept.size.height + 2 * padding; ++y) {
    const uint32_t from = kept.y + std::min(std::max(y, padding) - padding, kept.size.height - 1);
    const std::span<const Pixel> row = sprite.Row(from).subspan(kept.x, kept.size.width);
    Pixel* out = &page.Row(on_page.y - padding + y)[on_page.x - padding];
    out = std::fill_n(out, padding, row.front());
    out = std::ranges::copy(row, out).out;
    std::fill_n(out, padding, row.back());
  }
}

// Calls visit(index, image) for each member, in parallel. Holding one image a thread keeps memory small.
template <typename Visit>
bool ForEachMemberImage(sdk::JobContext& context, const AtlasSource& source, Visit visit) {
  std::vector<std::string> faults(source.members.size());
  context.ParallelFor(source.members.size(), [&](size_t i) {
    try {
      const AtlasMember& member = source.members[i];
      Image image = DecodeImage(member.file, member.path, context);
      if (member.chroma_key) {
        for (Pixel& pixel : image.Pixels()) pixel = WithChromaKey(pixel, *member.chroma_key);
      }
      visit(i, image);
    } catch (const std::runtime_error& error) {
      faults[i] = error.what();
    }
  });
  StopIfCancelled(context);
  for (size_t i = 0; i < faults.size(); ++i) {
    if (!faults[i].empty()) context.Report(sdk::Severity::kError, {}, faults[i], source.members[i].path);
  }
  return std::ranges::all_of(faults, &std::string::empty);
}

}  // namespace

std::optional<AtlasPage> DrawAtlasPage(sdk::JobContext& context, const AtlasSource& source) {
  AtlasPage page;
  for (const AtlasMember& member : source.members) page.placements.push_back({{0, 0, member.size}, {}});
  const auto trim = [&](size_t i, const Image& image) {
    // Borders are measured from the edges, so those must stay.
    if (!source.members[i].nine_slice) page.placements[i].kept = VisibleBounds(image);
  };
  if (source.trim && !ForEachMemberImage(context, source, trim)) return std::nullopt;

  std::vector<Extent> sizes;
  size_t area = 0;
  for (const Placement& placement : page.placements) {
    const Extent size = placement.kept.size;
    area +=
        sizes.emplace_back(Extent{size.width + 2 * source.padding, size.height + 2 * source.padding}).Area();
  }
  const std::optional<PageLayout> layout = PackRects(sizes, source.max_size);
  if (!layout) {
    context.Error({}, fmt::format("the images, {} pixels with their padding, do not fit in {}x{}; raise "
                                  "max_size or split the atlas",
                                  area, source.max_size, source.max_size));
    return std::nullopt;
  }

  page.image = Image(layout->size);
  std::ranges::fill(page.image.Pixels(), 0);
  const auto draw = [&](size_t i, const Image& image) {
    Placement& placement = page.placements[i];
    const Rect& padded = layout->rects[i];
    placement.on_page = {padded.x + source.padding, padded.y + source.padding, placement.kept.size};
    DrawPadded(image, placement, source.padding, page.image);
  };
  if (!ForEachMemberImage(context, source, draw)) return std::nullopt;
  return page;
}

}  // namespace assetc::builders
