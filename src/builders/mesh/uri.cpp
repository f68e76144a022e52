#include "builders/mesh/uri.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "builders/common/text.h"

namespace assetc::builders::mesh {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNotBase64 = 0xFF;
constexpr auto kBase64Values = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNotBase64);
  for (size_t value = 0; value < kBase64Digits.size(); ++value) {
    values[static_cast<uint8_t>(kBase64Digits[value])] = static_cast<uint8_t>(value);
  }
  return values;
}();

}  // namespace

std::string DecodeDataUri(std::string_view uri, std::string_view place) {
  const size_t comma = uri.find(',');
  if (comma == std::string_view::npos)
    throw std::runtime_error(fmt::format("{} has a data URI with no data", place));
  if (!uri.substr(0, comma).ends_with(";base64")) return PercentDecoded(uri.substr(comma + 1));

  std::string bytes(uri.size() / 4 * 3, '\0');
  char* out = bytes.data();
  uint32_t bits = 0;
  int count = 0;
  for (const char digit : uri.substr(comma + 1)) {
    const uint8_t value = kBase64Values[static_cast<uint8_t>(digit)];
    if (value == kNotBase64) {
      if (digit == '=' || IsBlank(digit)) continue;
      throw std::runtime_error(fmt::format("{} has a data URI that is not base64", place));
    }
    bits = bits << 6 | value;
    if ((count += 6) >= 8) *out++ = static_cast<char>(bits >> (count -= 8));
  }
  bytes.resize(static_cast<size_t>(out - bytes.data()));
  return bytes;
}

std::string PercentEncoded(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const bool plain = (kBase64Values[static_cast<uint8_t>(c)] != kNotBase64 && c != '+') ||
                       std::string_view("-._~").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return uri;
}

}  // namespace assetc::builders::mesh
