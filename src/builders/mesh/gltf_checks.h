// What a glTF's JSON has to satisfy before it can be converted.
#pragma once

#include "builders/mesh/tree.h"

namespace assetc::builders::mesh {

// Throws OutOfReach if laying out the binary data afresh could lose or break something.
void CheckReach(const Value& json);

// Throws unless each index names something that exists and the nodes form trees.
void CheckStructure(const Value& json);

}  // namespace assetc::builders::mesh
