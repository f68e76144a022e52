#include <fmt/core.h>
#include <spng.h>

#include <new>
#include <stdexcept>

#include "builders/texture/decoders.h"

namespace assetc::builders {
namespace {

using PngReader = std::unique_ptr<spng_ctx, void (*)(spng_ctx*)>;

void CheckPng(int status) {
  if (status == 0) return;
  if (status == SPNG_EMEM) throw std::bad_alloc();
  std::string_view cause = spng_strerror(status);
  if (status == SPNG_IO_EOF || status == SPNG_EOF) cause = "the file is cut short";
  if (status == SPNG_ESIGNATURE) cause = "its signature is altered, as happens when line ends are converted";
  throw std::runtime_error(fmt::format("damaged PNG: {}", cause));
}

PngReader OpenPng(std::string_view file, spng_ihdr& header) {
  PngReader reader(spng_ctx_new(0), spng_ctx_free);
  if (!reader) throw std::bad_alloc();
  CheckPng(spng_set_png_buffer(reader.get(), file.data(), file.size()));
  CheckPng(spng_get_ihdr(reader.get(), &header));
  return reader;
}

// An APNG has an acTL chunk before its pixels.
bool IsAnimatedPng(std::string_view file) {
  for (size_t at = 8; at + 8 <= file.size();) {
    const std::string_view type = file.substr(at + 4, 4);
    if (type == "acTL" || type == "IDAT") return type == "acTL";
    size_t length = 0;
    for (const char byte : file.substr(at, 4)) length = length << 8 | static_cast<uint8_t>(byte);
    at += length + 12;
  }
  return false;
}

}  // namespace

ImageHeader ReadPngHeader(std::string_view file) {
  spng_ihdr header{};
  OpenPng(file, header);
  return {{header.width, header.height}, IsAnimatedPng(file) ? "an animated PNG" : ""};
}

Image DecodePng(std::string_view file, const sdk::Context& context) {
  spng_ihdr header{};
  const PngReader reader = OpenPng(file, header);
  CheckPng(spng_decode_image(reader.get(), nullptr, 0, SPNG_FMT_RGBA8,
                             SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE));
  Image image({header.width, header.height});
  // An interlaced file comes back to each row several times.
  int status = 0;
  for (spng_row_info next{}; status == 0 && (status = spng_get_row_info(reader.get(), &next)) == 0;) {
    StopIfCancelled(context);
    const std::span<Pixel> row = image.Row(next.row_num);
    status = spng_decode_row(reader.get(), row.data(), row.size_bytes());
  }
  if (status != SPNG_EOI) CheckPng(status);
  // The checksum of the last pixels is read with what follows them. Nothing else there matters.
  if (spng_decode_chunks(reader.get()) == SPNG_ECHUNK_CRC) CheckPng(SPNG_ECHUNK_CRC);
  return image;
}

}  // namespace assetc::builders
