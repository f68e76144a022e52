// A seal is a note that this very assetc wrote a build, and so would store its assets as the same bytes
// again. It lies outside the build, or releases that write the same packs would write different tables.
#pragma once

#include <string>
#include <string_view>

namespace assetc::tool {

// All besides the manifest that shapes a build's bytes: the writer's source code and the codecs' versions.
std::string PackVersion();

// `file` is where the seal is kept, or empty for nowhere. A seal that is lost or damaged only costs time.
bool HasSeal(const std::string& file, std::string_view pack_index);
void WriteSeal(const std::string& file, std::string_view pack_index);

}  // namespace assetc::tool
