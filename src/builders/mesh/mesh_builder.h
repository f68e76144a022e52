// Converts glTF, GLB and OBJ to a GLB that is ordered for the GPU.
#pragma once

#include "builders/common/media.h"

namespace assetc::builders {

inline MediaKind MeshKind() {
  return {"mesh", "ASSETC_BUILDER_MESH", {"*.gltf", "*.glb", "*.obj"}, [](sdk::Context& context) {
            return PresetConvertsMedia(context) || !context.Settings("mesh").IsNull();
          }};
}

std::unique_ptr<sdk::Builder> MakeMeshBuilder();

}  // namespace assetc::builders
