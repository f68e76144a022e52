// The references that would fail on the device.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/closure.h"

namespace assetc::tool {

// A reference that finds nothing, or finds an asset that may not ship.
struct BrokenReference {
  uint32_t from;
  Edge edge;
  Severity severity;
};

std::vector<BrokenReference> FindBrokenReferences(const Graph& graph, const Closure& closure,
                                                  const std::vector<uint32_t>& nodes);
// One diagnostic for each, in the same order.
Diagnostics DescribeBrokenReferences(const Catalog& catalog, const std::vector<BrokenReference>& broken,
                                     ThreadPool& pool);

struct SecondPath {
  uint32_t node;
  std::string_view path;
};

// The second paths of the assets that ship. Reports any that another such asset has too.
std::vector<SecondPath> CollectSecondPaths(const Graph& graph, const Closure& closure,
                                           Diagnostics& diagnostics);

}  // namespace assetc::tool
