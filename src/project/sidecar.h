// FILE.assetinfo and FILE.data: an asset's GUID and its own settings.
#pragma once

#include <assetc/archive.h>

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

// The bytes of a Sidecar, as FlatWriter gives them. What is at fault is reported, with no file, and left out.
std::string_view ParseSidecar(std::string_view text, Diagnostics& diagnostics);

}  // namespace assetc::tool
