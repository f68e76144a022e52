// Helpers for builders that read text. Using them is optional.
#pragma once

#include <assetc/job.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>

namespace assetc::sdk {

constexpr bool IsBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

// Removes the first line from `text` and returns it, trimmed. CRLF counts as two line ends.
constexpr std::string_view TakeLine(std::string_view& text) {
  size_t end = 0;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return Trim(line);
}

// For a part of a URI. A % that no two hex digits follow stays as it is.
inline std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* const digits = text.data() + i + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escape ? static_cast<char>(byte) : text[i];
    i += escape ? 2 : 0;
  }
  return decoded;
}

constexpr bool HasUtf16Bom(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

constexpr std::string_view WithoutBom(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

// Whether the text begins with one of the lines that an unresolved merge leaves behind.
constexpr bool StartsWithMergeMarker(std::string_view text) {
  const std::string_view start = text.substr(0, 7);
  return start == "<<<<<<<" || start == "=======" || start == ">>>>>>>" || start == "|||||||";
}

// The first character past a byte order mark, blanks, comments and merge markers; 0 if there is none. Looking
// past these lets a damaged file be known for what it is, and get its error.
inline char OpeningCharacter(std::string_view bytes) {
  std::string narrowed;
  if (HasUtf16Bom(bytes)) {
    std::ranges::remove_copy(bytes.substr(2), std::back_inserter(narrowed), '\0');
    bytes = narrowed;
  }
  for (std::string_view text = WithoutBom(bytes); !text.empty();) {
    if (IsBlank(text[0])) {
      text.remove_prefix(1);
    } else if (text.starts_with("/*")) {
      const size_t end = text.find("*/", 2);
      text.remove_prefix(end == std::string_view::npos ? text.size() : end + 2);
    } else if (text[0] == '#' || text.starts_with("//") || StartsWithMergeMarker(text)) {
      TakeLine(text);
      text = WithoutBom(text);  // A merge puts its marker in front of the file's own mark.
    } else {
      return text[0];
    }
  }
  return 0;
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
