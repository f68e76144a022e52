// FILE.assetinfo and FILE.data: an asset's GUID and its own settings.
#pragma once

#include <assetc/archive.h>

#include <span>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "base/flat.h"

namespace assetc::tool {

// A flat record.
struct Sidecar {
  Guid guid;
  bool has_guid;
  List<TextPair> settings;  // Each section's name and its JSON.

  // Empty if there is no such section.
  std::string_view Section(std::string_view name) const;
};

bool HasSidecarExtension(std::string_view path);

// The bytes of a Sidecar, as FlatWriter gives them, or none if the file is an ordinary one. What is at fault
// is reported, with no file, and left out. `sections` are those that the builders read.
std::string_view ReadSidecar(const std::string& path, uint64_t size,
                             std::span<const std::string_view> sections, Diagnostics& diagnostics);

}  // namespace assetc::tool
