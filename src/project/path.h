// Asset paths: their one spelling, and the identity that follows from it.
#pragma once

#include <assetc/archive.h>

#include <string>
#include <string_view>

#include "base/hash.h"
#include "base/text.h"

namespace assetc::tool {

// NFC, with forward slashes, and with no empty or . parts. A .. part stays only at the start. A leading slash
// means the source root, and is dropped.
std::string CleanPath(std::string_view path);
// The same, but a path that starts with ./ or ../ is taken from the folder of `source`.
std::string ResolvePath(std::string_view path, std::string_view source);

std::string_view FileNameOf(std::string_view path);
std::string_view FolderOf(std::string_view path);     // With its final slash, or empty.
std::string_view ExtensionOf(std::string_view path);  // With its dot, or empty.
std::string_view WithoutExtension(std::string_view path);
// Whether `path` is `folder` or lies under it. Both are absolute.
bool IsWithin(std::string_view path, std::string_view folder);

// Negative, zero or positive, without regard to ASCII letter case.
int CompareFolded(std::string_view a, std::string_view b);
// The same for all spellings that differ only in ASCII letter case.
Hash FoldedHash(std::string_view text);

// The GUID of a source that has none in a sidecar, from the FoldedHash of its path.
Guid DefaultGuid(const Hash& path_id);
uint64_t HashOf(const Guid& guid);

}  // namespace assetc::tool
