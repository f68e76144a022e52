// Converts PNG, JPEG, TGA and BMP images to KTX2 textures.
#pragma once

#include "builders/common/media.h"

namespace assetc::builders {

inline MediaKind TextureKind() {
  const auto needed = [](sdk::Context& context) {
    return PresetConvertsMedia(context) || !context.Settings("texture").IsNull();
  };
  return {"texture", "ASSETC_BUILDER_TEXTURE", {"*.png", "*.jpg", "*.jpeg", "*.tga", "*.bmp"}, needed};
}

std::unique_ptr<sdk::Builder> MakeTextureBuilder();

}  // namespace assetc::builders
