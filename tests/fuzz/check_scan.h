// What must hold for a scanner's result on any input.
#pragma once

#include <cstdlib>

#include "builders/scan/scanners.h"

namespace assetc::test {

inline void CheckScan(builders::Scan (*scanner)(std::string_view), const uint8_t* data, size_t size) {
  const builders::Scan scan = scanner({reinterpret_cast<const char*>(data), size});
  if (!scan.references.empty() && scan.references[0].fallback) std::abort();
  for (const sdk::Reference& reference : scan.references) {
    // A scanner's finding never fails a build by itself.
    if (reference.target.empty() || reference.need == sdk::Reference::Need::kDeclared) std::abort();
  }
}

}  // namespace assetc::test
