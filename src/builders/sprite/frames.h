// The frames that an image's `sprite` settings describe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "builders/sprite/sprite.h"

namespace assetc::builders {

struct Frame {
  int64_t id = 0;  // The key of its sub-asset. Its position, unless the settings give another.
  Rect rect{};
  std::string name{};
  std::optional<NineSlice> nine_slice{};
};

// Nothing if it reported an error.
std::optional<std::vector<Frame>> ReadFrames(sdk::Context& context, Extent image);

}  // namespace assetc::builders
