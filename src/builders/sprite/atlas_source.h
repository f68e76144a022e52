// An .atlas file: its settings, and the images that its globs match.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "builders/sprite/sprite.h"

namespace assetc::builders {

struct AtlasMember {
  std::string path;
  std::string_view file;  // Lives as long as the builder's call.
  Extent size;
  // From its sidecar.
  std::optional<NineSlice> nine_slice{};
  std::optional<Pixel> chroma_key{};
};

struct AtlasSource {
  std::vector<AtlasMember> members;  // Sorted by path.
  uint32_t padding = 2;
  uint32_t max_size = 4096;
  bool trim = false;
};

// `json` is the file's content. Nothing if it reported an error.
std::optional<AtlasSource> ReadAtlasSource(sdk::Context& context, const sdk::Value& json);

}  // namespace assetc::builders
