// The defaults: what an image is used for, and which format suits it. docs/textures.md states the rules.
#pragma once

#include <string_view>

#include "builders/texture/survey.h"
#include "builders/texture/texture_settings.h"

namespace assetc::builders {

// For an opaque image of 16-bit grey, such as a height map.
bool KeepsSixteenBits(const TextureSettings& settings);

TextureUsage ChooseUsage(const TextureSettings& settings, std::string_view path, const Image& image,
                         ImageTraits traits);
PixelFormat ChooseFormat(const TextureSettings& settings, TextureUsage usage, const Image& image,
                         ImageTraits traits);

}  // namespace assetc::builders
