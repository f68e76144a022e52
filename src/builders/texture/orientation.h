// The EXIF orientation, by which a camera says how its picture has to be turned.
#pragma once

#include <string_view>

#include "builders/image/image.h"

namespace assetc::builders {

// What makes the stored pixels upright: first the mirrorings, then the swap of rows and columns.
struct Orientation {
  bool mirror_x = false;
  bool mirror_y = false;
  bool transpose = false;

  // From the body of a JPEG's APP1 segment. Upright unless that is EXIF and says otherwise.
  static Orientation FromExif(std::string_view segment);

  bool IsUpright() const { return !mirror_x && !mirror_y && !transpose; }
  Extent Turned(Extent size) const { return transpose ? Extent{size.height, size.width} : size; }
  Image Turned(Image image) const;
};

}  // namespace assetc::builders
