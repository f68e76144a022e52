#include "builders/sprite/frames.h"

#include <fmt/core.h>

#include <unordered_set>

#include "builders/common/settings.h"

namespace assetc::builders {
namespace {

constexpr int64_t kNoFrameId = -1;

uint32_t PixelCount(Settings& table, std::string_view key, int64_t min = 0) {
  return static_cast<uint32_t>(table.Int(key, min, kMaxImageSide).value_or(0));
}

struct Grid {
  Extent cell;  // 0 stands for the whole side.
  uint32_t margin = 0;
  uint32_t spacing = 0;
  std::vector<int64_t> ids;
};

// Pixels that are left over at the right and the bottom belong to no frame.
std::vector<Frame> CutGrid(Settings& table, Grid grid, Extent image) {
  if (grid.cell == Extent{}) return {};
  const auto fit = [&](uint32_t side, uint32_t& cell) {
    const uint32_t room = side - std::min(side, 2 * grid.margin);
    if (cell == 0) cell = std::max(room, 1U);
    return (room + grid.spacing) / (cell + grid.spacing);
  };
  const uint32_t columns = fit(image.width, grid.cell.width);
  const size_t count = size_t{columns} * fit(image.height, grid.cell.height);
  if (count == 0 || count > kMaxSprites) {
    table.Fail("frameWidth", fmt::format("and frameHeight cut the {}x{} image into {} frames of {}x{}{}",
                                         image.width, image.height, count, grid.cell.width, grid.cell.height,
                                         count == 0 ? "" : ", and the limit is 65,536"));
    return {};
  }
  std::vector<Frame> frames;
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t x = grid.margin + i % columns * (grid.cell.width + grid.spacing);
    const uint32_t y = grid.margin + i / columns * (grid.cell.height + grid.spacing);
    frames.push_back({i < grid.ids.size() ? grid.ids[i] : kNoFrameId, {x, y, grid.cell}});
  }
  return frames;
}

std::optional<Frame> ReadListedFrame(sdk::Context& context, const sdk::Value& item, size_t index,
                                     Extent image) {
  const std::string name = fmt::format("sprite.frames[{}]", index);
  Settings table(context, name, item);
  table.Require({"width", "height"});
  Frame frame{table.Int("id", kNoFrameId, INT32_MAX).value_or(kNoFrameId),
              {PixelCount(table, "x"),
               PixelCount(table, "y"),
               {PixelCount(table, "width", 1), PixelCount(table, "height", 1)}},
              table.Text("name").value_or("")};
  if (!table.Finish()) return std::nullopt;
  const auto& [x, y, size] = frame.rect;
  if (x + size.width <= image.width && y + size.height <= image.height) return frame;
  context.Error({}, fmt::format("{} is {}x{} at {},{}, which leaves the {}x{} image", name, size.width,
                                size.height, x, y, image.width, image.height));
  return std::nullopt;
}

bool NumberFrames(sdk::Context& context, std::vector<Frame>& frames) {
  std::unordered_set<int64_t> ids;
  bool ok = true;
  for (size_t i = 0; i < frames.size(); ++i) {
    if (frames[i].id == kNoFrameId) frames[i].id = static_cast<int64_t>(i);
    if (ids.insert(frames[i].id).second) continue;
    context.Error({},
                  fmt::format("two sprite frames have the id {}, and so would have one GUID", frames[i].id));
    ok = false;
  }
  return ok;
}

}  // namespace

std::optional<std::vector<Frame>> ReadFrames(sdk::Context& context, Extent image) {
  // Deki leaves the keys of one mode in place when it switches to the other.
  Settings table(context, "sprite");
  const std::optional<std::string_view> mode = table.Choice("mode", {"grid", "atlas"});
  const Grid grid{{PixelCount(table, "frameWidth"), PixelCount(table, "frameHeight")},
                  PixelCount(table, "margin"),
                  PixelCount(table, "spacing"),
                  table.Ints("frameIds", kNoFrameId, INT32_MAX).value_or(std::vector<int64_t>())};
  const sdk::Value& listed = table.Raw("frames");
  table.Ignore({"nextFrameId"});

  std::vector<Frame> frames;
  bool ok = true;
  if (mode ? mode == "grid" : listed.IsNull() || grid.cell != Extent{}) {
    frames = CutGrid(table, grid, image);
  } else if (listed.As<sdk::Value::Array>() == nullptr || listed.Items().size() > kMaxSprites) {
    table.Fail("frames", "must be a list of at most 65,536 {x, y, width, height}");
  } else {
    for (size_t i = 0; i < listed.Items().size(); ++i) {
      std::optional<Frame> frame = ReadListedFrame(context, listed.Items()[i], i, image);
      ok = ok && frame;
      if (ok) frames.push_back(std::move(*frame));
    }
  }
  if (!table.Finish() || !ok || !NumberFrames(context, frames)) return std::nullopt;

  // Deki keeps the borders of frames that are gone, so an id that names no frame is no fault.
  const sdk::Value& borders = context.Settings("frame_nine_slice");
  for (Frame& frame : frames) {
    const std::string id = std::to_string(frame.id);
    frame.nine_slice = ReadNineSlice(borders[id], "frame_nine_slice." + id, frame.rect.size);
  }
  return frames;
}

}  // namespace assetc::builders
