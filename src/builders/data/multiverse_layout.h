// Where the Multiverse client looks for each kind of file.
#pragma once

#include <string>
#include <string_view>

namespace assetc::builders {

// Multiverse's tools see a definition only directly in here, so one that lies elsewhere is not part of a
// repository for that client.
inline constexpr std::string_view kDefinitionFolder = "AssetDefinitions/";

// Each gives the warning for a file that the client would not find, and else nothing.
std::string LocationWarning(std::string_view path, std::string_view file_type);
// Goes by the extension and by the builder that took the file. It passes a kind that the client does not
// load.
std::string UnlistedLocationWarning(std::string_view path, std::string_view builder);

}  // namespace assetc::builders
