// The two builders of sprites: one cuts an image into frames, and one packs many images into an atlas.
#pragma once

#include "builders/common/media.h"
#include "builders/data/sniff.h"
#include "builders/texture/texture_builder.h"

namespace assetc::builders {

inline MediaKind SpriteKind() {
  const auto needed = [](sdk::Context& context) {
    return !context.Settings("sprite").IsNull() || !context.Settings("nine_slice").IsNull();
  };
  return {
      "sprite", "ASSETC_BUILDER_SPRITE", TextureKind().patterns, needed, {"nine_slice", "frame_nine_slice"}};
}

inline MediaKind AtlasKind() {
  // Spine and libGDX use the extension for a format of their own, which is not JSON.
  const auto needed = [](sdk::Context& context) { return OpeningCharacter(context) == '{'; };
  return {"atlas", "ASSETC_BUILDER_SPRITE", {"*.atlas"}, needed};
}

std::unique_ptr<sdk::Builder> MakeSpriteBuilder();
std::unique_ptr<sdk::Builder> MakeAtlasBuilder();

}  // namespace assetc::builders
