// Unsigned integers in either byte order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace assetc::builders {

// Bytes past the end count as zero.
template <typename T = uint32_t>
T LoadLittle(std::string_view bytes, size_t offset) {
  uint64_t value = 0;
  for (size_t i = 0; i < sizeof(T) && offset + i < bytes.size(); ++i) {
    value |= uint64_t{static_cast<uint8_t>(bytes[offset + i])} << (8 * i);
  }
  return static_cast<T>(value);
}

// Of up to `size` bytes, as far as there are any.
inline uint64_t LoadBig(std::string_view bytes, size_t offset, size_t size) {
  uint64_t value = 0;
  for (size_t i = offset; i < offset + size && i < bytes.size(); ++i) {
    value = value << 8 | static_cast<uint8_t>(bytes[i]);
  }
  return value;
}

template <typename T = uint32_t>
void AppendLittle(std::string& bytes, uint64_t value) {
  for (size_t i = 0; i < sizeof(T); ++i) bytes += static_cast<char>(value >> (8 * i));
}

}  // namespace assetc::builders
