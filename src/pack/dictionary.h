// A pack's zstd dictionary. It is made from the few members with the lowest hashes, so most edits leave it as
// it is.
#pragma once

#include <span>
#include <string>

#include "pack/manifest.h"
#include "pack/plan.h"

namespace assetc::tool {

// Empty if a dictionary would not save more than its own size.
std::string MakeDictionary(const Manifest& manifest, std::span<const Member> members, ContentSource& content);

}  // namespace assetc::tool
