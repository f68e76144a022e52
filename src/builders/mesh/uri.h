// The URIs of glTF's buffers and images.
#pragma once

#include <string>
#include <string_view>

namespace assetc::builders::mesh {

inline bool IsDataUri(std::string_view uri) { return uri.starts_with("data:"); }
// Throws if it is damaged. `place` is for the message.
std::string DecodeDataUri(std::string_view uri, std::string_view place);

// A relative path as a URI.
std::string PercentEncoded(std::string_view path);

}  // namespace assetc::builders::mesh
