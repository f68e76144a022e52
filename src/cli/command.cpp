#include "cli/command.h"

#include <cstdio>

#include "base/error.h"
#include "base/text.h"

namespace assetc::tool {

std::vector<std::string> Option::Flags() const {
  std::vector<std::string> flags;
  for (size_t start = 0; start < names.size() && names[start] == '-'; start += flags.back().size() + 1) {
    flags.push_back(names.substr(start, names.find(',', start) - start));
  }
  return flags;
}

uint64_t SizeArgument(std::string_view option, std::string_view text) {
  if (const std::optional<uint64_t> bytes = ParseBytes(text)) return *bytes;
  throw UsageError(std::string(option) + " needs a size such as 512MiB, not '" + std::string(text) + "'");
}

void PrintResult(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    throw SystemError("write", "stdout");
  }
}

void FlushResults() {
  if (std::fflush(stdout) != 0) throw SystemError("write", "stdout");
}

void PrintMessage(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace assetc::tool
