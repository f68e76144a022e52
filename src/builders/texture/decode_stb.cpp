// BMP, TGA and the common kinds of PNG, through stb_image.
#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <stdexcept>

// Nearly all the time for a PNG goes to two of stb_image's functions. These overloads match its calls more
// closely than its own do, and so take their place. Without them it would be slower, and as right.
static char* stbi_zlib_decode_malloc_guesssize_headerflag(char* in, uint32_t in_size, uint32_t size,
                                                          int* out_size, bool /*has_header*/) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  void* out = inflater ? std::malloc(size) : nullptr;
  if (out != nullptr &&
      libdeflate_zlib_decompress(inflater.get(), in, in_size, out, size, nullptr) == LIBDEFLATE_SUCCESS) {
    *out_size = static_cast<int>(size);
    return static_cast<char*>(out);
  }
  std::free(out);
  return nullptr;
}

// The Paeth predictor, in masks. A photograph makes a branch here go wrong half the time.
template <std::same_as<uint8_t> Byte>
static int stbi__paeth(Byte left, Byte above, Byte corner) {
  const int from_left = std::abs(above - corner);
  const int from_above = std::abs(left - corner);
  const int from_corner = std::abs(left + above - 2 * corner);
  const int nearer = left ^ ((left ^ above) & -static_cast<int>(from_above < from_left));
  return nearer ^ ((nearer ^ corner) & -static_cast<int>(from_corner < std::min(from_left, from_above)));
}

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_FAILURE_USERMSG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_ONLY_BMP
#define STBI_ONLY_PNG
#define STBI_ONLY_TGA
#include <stb_image.h>

#include "builders/texture/decoders.h"

namespace assetc::builders {
namespace {

[[noreturn]] void FailBitmap(std::string_view kind, std::string_view cause) {
  throw std::runtime_error(fmt::format("damaged {}: {}", kind, cause));
}

template <typename Number>
Number HeaderField(std::string_view kind, std::string_view file, size_t offset) {
  if (file.size() < offset + sizeof(Number)) FailBitmap(kind, "the file is cut short");
  Number number;
  std::memcpy(&number, file.data() + offset, sizeof number);
  return number;
}

// stb_image makes up zeros past the end of a file. Feeding it through callbacks shows when it does.
struct StbInput {
  std::string_view rest;
  const sdk::Context& context;
  const char* read_ahead = nullptr;  // Its own buffer, which it fills first and need not get full.
  bool cut_short = false;

  static int Read(void* user, char* out, int wanted) {
    StbInput& input = *static_cast<StbInput*>(user);
    if (input.read_ahead == nullptr) input.read_ahead = out;
    if (input.context.Cancelled()) input.rest = {};
    const auto given = static_cast<int>(input.rest.copy(out, static_cast<size_t>(wanted)));
    if (out == input.read_ahead ? given == 0 : given < wanted) input.cut_short = true;
    Skip(user, given);
    return given;
  }
  static void Skip(void* user, int count) {
    std::string_view& rest = static_cast<StbInput*>(user)->rest;
    rest.remove_prefix(std::min(rest.size(), static_cast<size_t>(count)));
  }
  static int AtEnd(void* user) { return static_cast<StbInput*>(user)->rest.empty() ? 1 : 0; }
};

Image DecodeWithStb(std::string_view kind, std::string_view file, Extent size, const sdk::Context& context) {
  StbInput input{file, context};
  const stbi_io_callbacks callbacks{StbInput::Read, StbInput::Skip, StbInput::AtEnd};
  int width = 0;
  int height = 0;
  void* pixels = stbi_load_from_callbacks(&callbacks, &input, &width, &height, nullptr, STBI_rgb_alpha);
  Image image({static_cast<uint32_t>(width), static_cast<uint32_t>(height)}, pixels);
  StopIfCancelled(context);
  if (input.cut_short) FailBitmap(kind, "the file is cut short");
  if (pixels == nullptr) {
    const std::string_view cause = stbi_failure_reason();
    if (cause == "Out of memory") throw std::bad_alloc();
    FailBitmap(kind, cause);
  }
  if (image.Size() != size) FailBitmap(kind, "its header is inconsistent");
  return image;
}

}  // namespace

std::optional<Image> TryDecodePngAtOnce(std::string_view file) {
  int width = 0;
  int height = 0;
  void* pixels =
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), static_cast<int>(file.size()),
                            &width, &height, nullptr, STBI_rgb_alpha);
  if (pixels == nullptr) return std::nullopt;
  return Image({static_cast<uint32_t>(width), static_cast<uint32_t>(height)}, pixels);
}

ImageHeader ReadBmpHeader(std::string_view file) {
  constexpr uint32_t kOs2HeaderBytes = 12;
  constexpr uint32_t kPlain = 0;
  constexpr uint32_t kBitFields = 3;
  constexpr uint32_t kLastCompression = 6;
  if (HeaderField<uint32_t>("BMP", file, 14) == kOs2HeaderBytes) {
    const Extent size{HeaderField<uint16_t>("BMP", file, 18), HeaderField<uint16_t>("BMP", file, 20)};
    // stb_image reads too little of such a file's palette.
    return {size, HeaderField<uint16_t>("BMP", file, 24) <= 8 ? "an OS/2 BMP with a palette" : ""};
  }
  const int64_t height = HeaderField<int32_t>("BMP", file, 22);  // Negative if the top row comes first.
  const Extent size{HeaderField<uint32_t>("BMP", file, 18), static_cast<uint32_t>(std::abs(height))};
  const auto compression = HeaderField<uint32_t>("BMP", file, 30);
  if (compression > kLastCompression) FailBitmap("BMP", "its kind of compression is unknown");
  return {size, compression == kPlain || compression == kBitFields ? "" : "a compressed BMP"};
}

Image DecodeBmp(std::string_view file, const sdk::Context& context) {
  return DecodeWithStb("BMP", file, ReadBmpHeader(file).size, context);
}

ImageHeader ReadTgaHeader(std::string_view file) {
  const Extent size{HeaderField<uint16_t>("TGA", file, 12), HeaderField<uint16_t>("TGA", file, 14)};
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto length = static_cast<int>(std::min<size_t>(file.size(), 1024));
  if (stbi_info_from_memory(bytes, length, nullptr, nullptr, nullptr) == 0) {
    FailBitmap("TGA", "its header is not that of a TGA image");
  }
  return {size};
}

Image DecodeTga(std::string_view file, const sdk::Context& context) {
  constexpr uint8_t kAlphaDepthBits = 0x0f;
  constexpr uint8_t kRightToLeft = 0x10;
  Image image = DecodeWithStb("TGA", file, ReadTgaHeader(file).size, context);
  // stb_image heeds neither of these.
  const auto descriptor = HeaderField<uint8_t>("TGA", file, 17);
  if ((descriptor & kRightToLeft) != 0) {
    for (uint32_t y = 0; y < image.Height(); ++y) std::ranges::reverse(image.Row(y));
  }
  // Writers that do use the fourth byte often forget to declare it, so only a blank one is padding.
  if ((descriptor & kAlphaDepthBits) == 0 && std::ranges::none_of(image.Pixels(), Alpha)) {
    for (Pixel& pixel : image.Pixels()) pixel |= kAlphaBits;
  }
  return image;
}

}  // namespace assetc::builders
