// What builders of text formats share: decoding, lines, and the parts of a path.
#pragma once

#include <assetc/builder.h>
#include <assetc/suggest.h>
#include <assetc/text.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace assetc::builders {

// What is wrong with a file, and where.
struct Fault {
  sdk::Position position;
  std::string message;
};

using sdk::EqualFolded;
using sdk::HasUtf16Bom;
using sdk::IsBlank;
using sdk::PercentDecoded;
using sdk::TakeLine;
using sdk::Trim;

// A # inside a word is part of it, as in the sub-asset hero.png#2.
constexpr std::string_view WithoutHashComment(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (i == 0 || IsBlank(line[i - 1]))) return Trim(line.substr(0, i));
  }
  return line;
}

// In any ASCII letter case.
constexpr bool HasExtension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         EqualFolded(path.substr(path.size() - extension.size()), extension);
}

// A path is its folder, which ends in a slash of either kind or is empty, and its file name.
constexpr std::string_view FileNameOf(std::string_view path) {
  size_t start = path.size();
  while (start > 0 && path[start - 1] != '/' && path[start - 1] != '\\') --start;
  return path.substr(start);
}
constexpr std::string_view FolderOf(std::string_view path) {
  return path.substr(0, path.size() - FileNameOf(path).size());
}

bool IsUtf8(std::string_view text);
// For names in formats that fix no encoding. Text that is not UTF-8 is read as Latin-1.
std::string AsUtf8(std::string_view text);

// The text after its byte order mark. UTF-16 is converted into `storage`, as far as it is valid.
std::string_view DecodeText(std::string_view bytes, std::string& storage);

// False, with an error that names the limit, if the source is too large to be read as text.
bool CheckTextSize(sdk::Context& context);

}  // namespace assetc::builders
