// "$extends" and "$platforms": the layers that make up a data file, merged by RFC 7396.
#pragma once

#include <assetc/builder.h>

#include <optional>
#include <string_view>

namespace assetc::builders {

// The source over its chain of bases, as the context's platform sees it. Reports each fault and then gives
// nothing.
std::optional<sdk::Value> MergeLayers(sdk::PlanContext& context);

// Where `key` stands in a JSON text. Line 0 unless it stands there exactly once.
sdk::Position PositionOfKey(std::string_view json, std::string_view key);

}  // namespace assetc::builders
