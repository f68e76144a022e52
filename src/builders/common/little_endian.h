// Unsigned integers in the byte order of RIFF and GLB.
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

template <typename T = uint32_t>
void AppendLittle(std::string& bytes, uint64_t value) {
  for (size_t i = 0; i < sizeof(T); ++i) bytes += static_cast<char>(value >> (8 * i));
}

}  // namespace assetc::builders
