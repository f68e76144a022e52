// Runs one ProcessJob in a recording context.
#pragma once

#include <cstdint>
#include <vector>

#include "build/calls.h"
#include "graph/catalog.h"

namespace assetc::tool {

// A product that the cache was trusted to hold is not there. The build starts over, and checks them all.
struct ProductLost {};

// Streams a product that is made, from the store or from its source.
void ReadProduct(const World& world, const Content& content, uint32_t source, const ByteSink& sink);

// `awaited` has the jobs whose products it may read.
const Record* ProcessJob(const World& world, Calls& calls, const Call& call, const Catalog& catalog,
                         uint32_t job, const std::vector<uint32_t>& awaited);

}  // namespace assetc::tool
