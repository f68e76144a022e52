// Compresses one block, or leaves it as it is where compression does not pay.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "pack/manifest.h"

struct ZSTD_CDict_s;

namespace assetc::tool {

inline constexpr int kZstdLevel = 3;

// A small block lets a device read a range with little RAM. A large one compresses better.
constexpr uint32_t BlockSizeOf(const PackSettings& settings) {
  return settings.small_memory ? 4 << 10 : 512 << 10;
}

class BlockEncoder {
 public:
  // `dictionary` may be empty.
  BlockEncoder(const PackSettings& settings, std::string_view dictionary);

  // Overwrites the start of `block` with its stored form, and returns the size of that. The result depends
  // only on the arguments, and many threads may call this at once.
  size_t Encode(std::span<char> block, bool whole_asset) const;

 private:
  PackSettings settings_;
  std::unique_ptr<ZSTD_CDict_s, size_t (*)(ZSTD_CDict_s*)> dictionary_;
};

}  // namespace assetc::tool
