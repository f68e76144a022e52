#include "builders/sprite/sprite.h"

#include <fmt/core.h>

#include <stdexcept>

#include "builders/common/settings.h"

namespace assetc::builders {

std::optional<NineSlice> ReadNineSlice(const sdk::Value& value, std::string_view name, Extent size) {
  if (value.IsNull()) return std::nullopt;
  NineSlice borders{};
  const sdk::Value::Array& items = value.Items();
  for (size_t i = 0; i < borders.size(); ++i) {
    const auto border =
        items.size() == borders.size() ? WholeNumber(items[i], 0, kMaxImageSide) : std::nullopt;
    if (!border) {
      throw std::runtime_error(fmt::format("{} must be [top, right, bottom, left], in whole pixels", name));
    }
    borders[i] = static_cast<uint32_t>(*border);
  }
  const auto [top, right, bottom, left] = borders;
  if (left + right > size.width || top + bottom > size.height) {
    throw std::runtime_error(fmt::format("{} is [{}, {}, {}, {}], and those borders overlap in {}x{} pixels",
                                         name, top, right, bottom, left, size.width, size.height));
  }
  return borders;
}

void AddNineSlice(Record& record, const std::optional<NineSlice>& borders) {
  if (!borders) return;
  sdk::Value::Array items;
  for (const int64_t border : *borders) items.emplace_back(border);
  record.List("nine_slice", std::move(items));
}

void AddRect(Record& record, const Rect& rect) {
  record.Int("x", rect.x).Int("y", rect.y).Int("width", rect.size.width).Int("height", rect.size.height);
}

void AddTexture(Record& record, const std::string& guid, Extent size) {
  record.Text("texture", guid).Int("texture_width", size.width).Int("texture_height", size.height);
}

std::optional<TextureSettings> ReadSpriteTextureSettings(sdk::Context& context) {
  std::optional<TextureSettings> settings = ReadTextureSettings(context);
  if (settings) {
    settings->holds_sprites = true;
    settings->compress = settings->compress.value_or(false);
    settings->mips = settings->mips.value_or(false);
  }
  return settings;
}

}  // namespace assetc::builders
