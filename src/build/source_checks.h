// Warnings about sources that take a view of the whole project, which no builder has.
#pragma once

#include "build/world.h"
#include "graph/closure.h"

namespace assetc::tool {

// In a Multiverse repository, of each shipped file that no definition lists and that the client would not
// find.
void WarnOfUnlistedLocations(const World& world, const Graph& graph, const Closure& closure,
                             Diagnostics& diagnostics);

// Of each tag that the source's builder asked about, as for "$platforms", that is a slip for a platform's.
void WarnOfMisspeltTags(const World& world, uint32_t source, const Record& plan, Diagnostics& diagnostics);

}  // namespace assetc::tool
