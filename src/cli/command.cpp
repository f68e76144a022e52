#include "cli/command.h"

#include <cstdio>

#include "base/error.h"

namespace assetc::tool {

void PrintResult(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    throw SystemError("write", "stdout");
  }
}

void PrintMessage(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace assetc::tool
