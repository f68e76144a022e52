#include <fmt/core.h>
#include <libdeflate.h>
#include <spng.h>

#include <new>
#include <stdexcept>

#include "builders/common/byte_order.h"
#include "builders/texture/decoders.h"

namespace assetc::builders {
namespace {

constexpr size_t kQuickPngPixels = size_t{1} << 25;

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

// Whether test(chunk) holds for some whole chunk. A chunk is given from its type to its CRC.
template <typename Test>
bool AnyPngChunk(std::string_view file, Test test) {
  for (size_t at = 8; at + 12 <= file.size();) {
    const size_t end = at + 12 + LoadBig(file, at, 4);
    if (end > file.size()) break;
    if (test(file.substr(at + 4, end - at - 4))) return true;
    at = end;
  }
  return false;
}

bool HasWrongCrc(std::string_view chunk) {
  const size_t size = chunk.size() - 4;
  return libdeflate_crc32(0, chunk.data(), size) != LoadBig(chunk, size, 4);
}

// stb_image on libdeflate takes under half of libspng's time, for the files that it may be trusted with. It
// does not check the indices into a palette, and a large file would hold up an interrupt.
bool SuitsQuickDecoder(std::string_view file, const spng_ihdr& header) {
  return header.color_type != SPNG_COLOR_TYPE_INDEXED && header.bit_depth <= 8 &&
         header.interlace_method == 0 && size_t{header.width} * header.height <= kQuickPngPixels &&
         file.size() <= 5 * kQuickPngPixels && !AnyPngChunk(file, HasWrongCrc);
}

// `format` is one of libspng's that has four bytes to a pixel.
Image DecodePngRows(spng_ctx* reader, const spng_ihdr& header, spng_format format,
                    const sdk::Context& context) {
  CheckPng(spng_decode_image(reader, nullptr, 0, format, SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE));
  Image image({header.width, header.height});
  // An interlaced file comes back to each row several times.
  int status = 0;
  for (spng_row_info next{}; status == 0 && (status = spng_get_row_info(reader, &next)) == 0;) {
    StopIfCancelled(context);
    const std::span<Pixel> row = image.Row(next.row_num);
    status = spng_decode_row(reader, row.data(), row.size_bytes());
  }
  if (status != SPNG_EOI) CheckPng(status);
  // The checksum of the last pixels is read with what follows them. Nothing else there matters.
  if (spng_decode_chunks(reader) == SPNG_ECHUNK_CRC) CheckPng(SPNG_ECHUNK_CRC);
  return image;
}

}  // namespace

ImageHeader ReadPngHeader(std::string_view file) {
  spng_ihdr header{};
  OpenPng(file, header);
  const auto has = [&](std::string_view type) {
    return AnyPngChunk(file, [&](std::string_view chunk) { return chunk.starts_with(type); });
  };
  return {.size = {header.width, header.height},
          .unsupported = has("acTL") ? "an animated PNG" : "",
          .is_wide_grey =
              header.color_type == SPNG_COLOR_TYPE_GRAYSCALE && header.bit_depth == 16 && !has("tRNS")};
}

Image DecodePng(std::string_view file, const sdk::Context& context) {
  spng_ihdr header{};
  const PngReader reader = OpenPng(file, header);
  if (SuitsQuickDecoder(file, header)) {
    if (std::optional<Image> image = TryDecodePngAtOnce(file)) return std::move(*image);
  }
  return DecodePngRows(reader.get(), header, SPNG_FMT_RGBA8, context);
}

Image DecodeWideGrey(std::string_view file, const sdk::Context& context) {
  spng_ihdr header{};
  const PngReader reader = OpenPng(file, header);
  return DecodePngRows(reader.get(), header, SPNG_FMT_GA16, context);
}

}  // namespace assetc::builders
