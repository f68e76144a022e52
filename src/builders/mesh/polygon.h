// The geometry of an OBJ face, which may have any number of corners and be concave.
#pragma once

#include <span>
#include <vector>

#include "builders/mesh/obj_parser.h"

namespace assetc::builders::mesh {

using Direction = std::array<double, 3>;

// Its length is twice the area.
Direction PolygonNormal(std::span<const Corner> polygon, std::span<const Vec3> positions);

// Appends triangles that cover the polygon and wind as it does, by its corners' `numbers`. Throws OutOfReach
// for a huge concave one.
void Triangulate(std::span<const Corner> polygon, std::span<const Vec3> positions,
                 std::span<const uint32_t> numbers, std::vector<uint32_t>& out);

}  // namespace assetc::builders::mesh
