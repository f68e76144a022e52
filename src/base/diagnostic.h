// A message about a place in a user's file.
#pragma once

#include <assetc/builder.h>

#include <string>
#include <vector>

namespace assetc::tool {

using sdk::Position;
using sdk::Severity;

struct Diagnostic {
  Severity severity = Severity::kError;
  std::string file{};  // Relative to the project folder. Empty if no file is at fault.
  Position position{};
  std::string message{};
};

using Diagnostics = std::vector<Diagnostic>;

inline size_t CountOf(const Diagnostics& diagnostics, Severity severity) {
  size_t count = 0;
  for (const Diagnostic& diagnostic : diagnostics) count += diagnostic.severity == severity ? 1 : 0;
  return count;
}

}  // namespace assetc::tool
