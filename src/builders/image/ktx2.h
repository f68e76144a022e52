// Writes the KTX 2.0 container around one 2D texture.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "builders/image/pixel_format.h"

namespace assetc::builders {

// The whole file is laid out at once, so that encoders write each level in its place.
class Ktx2File {
 public:
  // With `mips` the levels go down to 1x1. `srgb` is ignored for a format that holds no colour.
  Ktx2File(PixelFormat format, bool srgb, Extent size, bool mips);

  size_t LevelCount() const { return levels_.size(); }
  // Level 0 is the largest. The caller must fill all of each.
  std::span<uint8_t> Level(size_t level) { return levels_[level]; }
  std::string_view Bytes() const { return {reinterpret_cast<const char*>(bytes_.get()), size_}; }

 private:
  std::unique_ptr<uint8_t[]> bytes_;
  size_t size_ = 0;
  std::vector<std::span<uint8_t>> levels_;
};

}  // namespace assetc::builders
