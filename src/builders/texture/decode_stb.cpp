// BMP and TGA, through stb_image.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_FAILURE_USERMSG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_ONLY_BMP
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
