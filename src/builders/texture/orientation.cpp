#include "builders/texture/orientation.h"

#include "builders/common/byte_order.h"

namespace assetc::builders {

Orientation Orientation::FromExif(std::string_view segment) {
  constexpr std::string_view kSignature("Exif\0\0", 6);
  constexpr size_t kEntryBytes = 12;
  constexpr uint64_t kOrientationTag = 0x112;
  if (!segment.starts_with(kSignature)) return {};
  // A TIFF file follows, in either byte order. The tag is in its first directory.
  const std::string_view tiff = segment.substr(kSignature.size());
  const bool big = tiff.starts_with("MM");
  const auto word = [&](size_t at) { return big ? LoadBig(tiff, at, 2) : LoadLittle<uint16_t>(tiff, at); };
  const size_t directory = big ? LoadBig(tiff, 4, 4) : LoadLittle(tiff, 4);
  for (size_t at = directory + 2, left = word(directory); left > 0; at += kEntryBytes, --left) {
    if (word(at) != kOrientationTag) continue;
    const uint64_t value = word(at + 8);
    return {.mirror_x = value == 2 || value == 3 || value == 7 || value == 8,
            .mirror_y = value == 3 || value == 4 || value == 6 || value == 7,
            .transpose = value >= 5 && value <= 8};
  }
  return {};
}

Image Orientation::Turned(Image image) const {
  if (IsUpright()) return image;
  Image upright(Turned(image.Size()));
  for (uint32_t y = 0; y < image.Height(); ++y) {
    const std::span<const Pixel> row = image.Row(mirror_y ? image.Height() - 1 - y : y);
    for (uint32_t x = 0; x < image.Width(); ++x) {
      (transpose ? upright.Row(x)[y] : upright.Row(y)[x]) = row[mirror_x ? image.Width() - 1 - x : x];
    }
  }
  return upright;
}

}  // namespace assetc::builders
