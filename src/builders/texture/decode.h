// Reads PNG, JPEG, BMP and TGA files. A damaged file, or one past the size limit, throws a
// std::runtime_error that names the cause.
#pragma once

#include <assetc/builder.h>

#include <optional>
#include <string>
#include <string_view>

#include "builders/image/image.h"

namespace assetc::builders {

struct ImageHeader {
  Extent size;  // 0x0 if the file is of a kind that is not read at all.
  // Why a valid file cannot be decoded, such as "an animated PNG". Else empty.
  std::string unsupported{};
  bool is_wide_grey = false;  // An opaque PNG of 16-bit grey.
  bool is_turned = false;     // By its EXIF orientation. `size` is that of the upright image.
};

// The content decides what a file is. `path` only tells a TGA, which has no signature.
ImageHeader ReadImageHeader(std::string_view file, std::string_view path);
// The same for the source, from its head where that is enough.
ImageHeader ReadSourceHeader(sdk::Context& context);

// Gives the stored values, upright and in 8 bits: colour profiles and gamma are not applied. Of the context
// it uses only Cancelled, so any thread may call it.
Image DecodeImage(std::string_view file, std::string_view path, const sdk::Context& context);

// For a file that `is_wide_grey`. The low 16 bits of each pixel are its value.
Image DecodeWideGrey(std::string_view file, const sdk::Context& context);

// The versions of the decoders whose output could change.
std::string DecoderVersions();

}  // namespace assetc::builders
