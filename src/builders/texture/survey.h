// What an image's pixels say about how to store it.
#pragma once

#include "builders/image/image.h"

namespace assetc::builders {

// Each of these holds for every pixel.
struct ImageTraits {
  bool opaque = false;
  bool grey = false;
  bool white_where_visible = false;
  bool black_and_white = false;  // Opaque, and with no value between the two.
};

ImageTraits SurveyImage(sdk::JobContext& context, const Image& image);

// Whether the pixels are tangent-space normals.
enum class NormalEvidence : uint8_t { kNone, kPossible, kCertain };

// These two judge by a sample of the rows. docs/textures.md states their rules.
bool LooksLikePixelArt(const Image& image);
NormalEvidence WeighNormals(const Image& image);

}  // namespace assetc::builders
