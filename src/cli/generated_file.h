// Writes a command's -o file, and never replaces one that the same command did not write.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/file.h"

namespace assetc::tool {

// `write` may be called twice, and starts with `mark`. A file that already holds its text is left untouched.
void WriteGeneratedFile(const std::string& path, std::string_view command, std::string_view mark,
                        const std::function<void(const ByteSink&)>& write);

}  // namespace assetc::tool
