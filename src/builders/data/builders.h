// The light builders, which give their product while they declare it.
#pragma once

#include <assetc/builder.h>

#include <memory>

namespace assetc::builders {

// JSON to MessagePack. See docs/data.md.
std::unique_ptr<sdk::Builder> MakeDataBuilder();
// Multiverse's XML asset definitions. See docs/definitions.md.
std::unique_ptr<sdk::Builder> MakeDefinitionBuilder();
// .assetlist and .worldassets. See docs/references.md.
std::unique_ptr<sdk::Builder> MakeListBuilder();
// Takes any file as it is.
std::unique_ptr<sdk::Builder> MakeCopyBuilder();

}  // namespace assetc::builders
