// The decoder of each kind of image file, for decode.cpp to choose from.
#pragma once

#include "builders/texture/decode.h"

namespace assetc::builders {

ImageHeader ReadPngHeader(std::string_view file);
Image DecodePng(std::string_view file, const sdk::Context& context);
// DecodePng's quick way. It checks no CRC, cannot be cancelled and says nothing of a fault.
std::optional<Image> TryDecodePngAtOnce(std::string_view file);

ImageHeader ReadJpegHeader(std::string_view file);
Image DecodeJpeg(std::string_view file, const sdk::Context& context);
int JpegLibraryVersion();

ImageHeader ReadBmpHeader(std::string_view file);
Image DecodeBmp(std::string_view file, const sdk::Context& context);

ImageHeader ReadTgaHeader(std::string_view file);
Image DecodeTga(std::string_view file, const sdk::Context& context);

}  // namespace assetc::builders
