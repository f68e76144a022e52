// From an image to a KTX2 product, for every builder that makes textures.
#pragma once

#include <assetc/builder.h>

#include <string>
#include <string_view>

#include "builders/texture/decode.h"
#include "builders/texture/texture_settings.h"

namespace assetc::builders {

// A job with no products yet, and the estimates for a texture of `pixels`, read from `file_bytes`.
sdk::Job EstimateTextureJob(const TextureSettings& settings, size_t pixels, uint64_t file_bytes);

// The job whose first product is the source image: converted, or copied if the settings say so. One that is
// valid but cannot be converted is copied with a warning.
sdk::Job PlanSourceTexture(sdk::PlanContext& context, const TextureSettings& settings,
                           const ImageHeader& header);

// Does that job.
void WriteSourceTexture(sdk::JobContext& context, const TextureSettings& settings);

void WriteTexture(sdk::JobContext& context, std::string_view product, Image image,
                  const TextureSettings& settings);

// For the version of each builder that calls WriteTexture.
std::string TextureCompilerVersion();

}  // namespace assetc::builders
