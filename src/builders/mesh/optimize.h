// The steps that change a model's geometry, on meshoptimizer.
#pragma once

#include <assetc/builder.h>

#include <span>

#include "builders/mesh/model.h"

namespace assetc::builders::mesh {

// Joins vertices that are equal in every bit, drops unused ones, and orders triangles for the vertex cache
// and vertices by first use. Each accessor keeps its index.
void Optimize(sdk::JobContext& context, Model& model);

// Gives each node that has a mesh an MSFT_lod level for each ratio of its triangles. A level stops short of
// its ratio where the shape would be off by more than `max_error` of its size.
void AddLods(sdk::JobContext& context, Model& model, std::span<const double> ratios, double max_error);

// meshoptimizer numbers vertices only for whole triangles, so lines and points repeat their last corner.
template <typename Corner>
void PadToTriangles(std::vector<Corner>& corners) {
  corners.resize((corners.size() + 2) / 3 * 3, Corner(corners.back()));
}

// Orders one list of triangles for the vertex cache.
void OrderTriangles(std::span<uint32_t> indices);

}  // namespace assetc::builders::mesh
