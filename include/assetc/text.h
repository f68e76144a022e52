// Helpers for builders that read text. Using them is optional.
#pragma once

#include <assetc/job.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace assetc::sdk {

constexpr std::string_view WithoutBom(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

// Whether the text begins with one of the lines that an unresolved merge leaves behind.
constexpr bool StartsWithMergeMarker(std::string_view text) {
  const std::string_view start = text.substr(0, 7);
  return start == "<<<<<<<" || start == "=======" || start == ">>>>>>>" || start == "|||||||";
}

// Turns byte offsets in UTF-8 text into lines and columns. Columns count characters. Offsets that are asked
// for in rising order cost one pass over the text in all.
class PositionFinder {
 public:
  explicit PositionFinder(std::string_view text)
      : text_(text), line_end_(text.find('\n') == std::string_view::npos ? '\r' : '\n') {}

  Position At(size_t offset) {
    offset = std::min(offset, text_.size());
    if (offset < offset_) {
      offset_ = 0;
      position_ = {1, 1};
    }
    std::string_view passed = text_.substr(offset_, offset - offset_);
    if (offset_ == 0) passed = WithoutBom(passed);
    for (size_t end = 0; (end = passed.find(line_end_)) != std::string_view::npos;) {
      position_ = {position_.line + 1, 1};
      passed.remove_prefix(end + 1);
    }
    for (const char c : passed) position_.column += (c & 0xc0) != 0x80 ? 1 : 0;
    offset_ = offset;
    return position_;
  }

 private:
  std::string_view text_;
  char line_end_;
  size_t offset_ = 0;
  Position position_{1, 1};
};

}  // namespace assetc::sdk
