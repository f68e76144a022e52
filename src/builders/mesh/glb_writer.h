// Lays out a model's binary data and writes the GLB.
#pragma once

#include <assetc/builder.h>

#include "builders/mesh/model.h"

namespace assetc::builders::mesh {

// As the job's main product. `compress` applies EXT_meshopt_compression, without loss.
void WriteGlb(sdk::JobContext& context, Model model, bool compress);

}  // namespace assetc::builders::mesh
