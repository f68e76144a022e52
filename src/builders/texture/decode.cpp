#include "builders/texture/decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "builders/common/text.h"
#include "builders/texture/decoders.h"

namespace assetc::builders {
namespace {

using namespace std::string_view_literals;

struct ImageKind {
  std::string_view name;
  std::string_view signature;
  ImageHeader (*read_header)(std::string_view) = nullptr;
  Image (*decode)(std::string_view, const sdk::Context&) = nullptr;
};

// Those with no decoder are known so that a file with the wrong extension is not called damaged.
constexpr ImageKind kImageKinds[] = {
    {"PNG", "\x89PNG", ReadPngHeader, DecodePng},
    {"JPEG", "\xff\xd8\xff", ReadJpegHeader, DecodeJpeg},
    {"BMP", "BM", ReadBmpHeader, DecodeBmp},
    {"DDS", "DDS "},
    {"KTX", "\xabKTX"},
    {"GIF", "GIF8"},
    {"WebP", "RIFF"},
    {"Photoshop", "8BPS"},
    {"TIFF", "II*\0"sv},
    {"TIFF", "MM\0*"sv},
};
constexpr ImageKind kTgaKind{"TGA", "", ReadTgaHeader, DecodeTga};

const ImageKind& KindOfImage(std::string_view file, std::string_view path) {
  for (const ImageKind& kind : kImageKinds) {
    if (file.starts_with(kind.signature)) return kind;
  }
  if (file.empty()) throw std::runtime_error("the image file is empty");
  if (HasExtension(path, ".tga")) return kTgaKind;
  throw std::runtime_error("not an image: the file does not start as a PNG, JPEG or BMP does");
}

}  // namespace

ImageHeader ReadImageHeader(std::string_view file, std::string_view path) {
  const ImageKind& kind = KindOfImage(file, path);
  if (kind.read_header == nullptr) return {{}, fmt::format("a {} file under another extension", kind.name)};
  ImageHeader header = kind.read_header(file);
  if (std::max(header.size.width, header.size.height) > kMaxImageSide) {
    throw std::runtime_error(fmt::format("the image is {}x{}, and the limit is 16,384 pixels a side",
                                         header.size.width, header.size.height));
  }
  if (header.size.Area() == 0 && header.unsupported.empty()) {
    throw std::runtime_error(fmt::format("damaged {}: it has no pixels", kind.name));
  }
  return header;
}

ImageHeader ReadSourceHeader(sdk::Context& context) {
  const std::string_view head = context.SourceHead();
  try {
    return ReadImageHeader(head, context.SourcePath());
  } catch (const std::runtime_error&) {
    // Only in a JPEG can metadata put the size past the head.
    if (head.size() == context.SourceSize() || KindOfImage(head, context.SourcePath()).name != "JPEG") throw;
    return ReadImageHeader(context.Source(), context.SourcePath());
  }
}

Image DecodeImage(std::string_view file, std::string_view path, const sdk::Context& context) {
  const ImageHeader header = ReadImageHeader(file, path);
  if (!header.unsupported.empty()) throw std::runtime_error("cannot convert " + header.unsupported);
  return KindOfImage(file, path).decode(file, context);
}

std::string DecoderVersions() { return fmt::format("jpeg-turbo {}", JpegLibraryVersion()); }

}  // namespace assetc::builders
