// Reads a .gltf or .glb, in two steps, since planning needs only the first.
#pragma once

#include <assetc/builder.h>

#include <optional>

#include "builders/mesh/model.h"

namespace assetc::builders::mesh {

// `start` is the source, or a GLB up to 8 bytes past its JSON. Nothing if that is not JSON, which is
// reported. Throws OutOfReach for a model that cannot be converted.
std::optional<Value> ReadGltfJson(sdk::Context& context, std::string_view start);

// Checks the model and loads its binary data. Throws if any of it is broken.
Model LoadGltf(sdk::Context& context, Value json);

}  // namespace assetc::builders::mesh
