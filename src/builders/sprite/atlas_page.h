// Decodes the members of an atlas and draws them on one image.
#pragma once

#include <optional>
#include <vector>

#include "builders/sprite/atlas_source.h"

namespace assetc::builders {

struct Placement {
  Rect kept;     // The part of the member that trimming left.
  Rect on_page;  // Where that part lies, without its padding.
};

struct AtlasPage {
  Image image;
  std::vector<Placement> placements;  // One for each member.
};

// Nothing if it reported an error.
std::optional<AtlasPage> DrawAtlasPage(sdk::JobContext& context, const AtlasSource& source);

}  // namespace assetc::builders
