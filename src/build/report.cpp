#include "build/report.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace assetc::tool {

void SortDiagnostics(Diagnostics& diagnostics) {
  // Messages about a whole file, such as a builder's log, keep the order in which they were given.
  std::ranges::stable_sort(diagnostics, {}, [](const Diagnostic& at) {
    return std::tie(at.file, at.position.line, at.position.column);
  });
  Diagnostics kept;
  std::set<std::tuple<uint32_t, uint32_t, Severity, std::string>> in_file;
  for (Diagnostic& diagnostic : diagnostics) {
    if (!kept.empty() && kept.back().file != diagnostic.file) in_file.clear();
    const auto [line, column] = diagnostic.position;
    if (in_file.emplace(line, column, diagnostic.severity, diagnostic.message).second)
      kept.push_back(std::move(diagnostic));
  }
  diagnostics = std::move(kept);
}

}  // namespace assetc::tool
