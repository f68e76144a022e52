// Makes a model of a Wavefront OBJ and its materials.
#pragma once

#include <assetc/builder.h>

#include <optional>

#include "builders/mesh/model.h"

namespace assetc::builders::mesh {

// Nothing if a fault was reported. Throws OutOfReach for a file that glTF cannot represent.
std::optional<Model> LoadObj(sdk::JobContext& context, std::string_view text);

}  // namespace assetc::builders::mesh
