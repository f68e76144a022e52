// What sheets and atlases share: nine-slice borders, the record of one sprite, and texture defaults.
#pragma once

#include <assetc/builder.h>

#include <array>
#include <optional>
#include <string>

#include "builders/image/image.h"
#include "builders/image/record.h"
#include "builders/texture/texture_settings.h"

namespace assetc::builders {

inline constexpr size_t kMaxSprites = 65536;

// The borders that do not stretch: top, right, bottom, left.
using NineSlice = std::array<uint32_t, 4>;

// Nothing for null. Throws if `value`, which the message calls `name`, gives no borders that fit in `size`.
std::optional<NineSlice> ReadNineSlice(const sdk::Value& value, std::string_view name, Extent size);
void AddNineSlice(Record& record, const std::optional<NineSlice>& borders);

void AddRect(Record& record, const Rect& rect);
// Adds the fields that say which texture the coordinates are in.
void AddTexture(Record& record, const std::string& guid, Extent size);

// As ReadTextureSettings. Blocks and mips would mix neighbouring sprites, so both are off unless asked for.
std::optional<TextureSettings> ReadSpriteTextureSettings(sdk::Context& context);

}  // namespace assetc::builders
