// Small operations on text: case, escaping for output, sizes, and "did you mean".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::tool {

constexpr char FoldCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
std::string FoldCase(std::string_view text);
bool EqualFolded(std::string_view a, std::string_view b);
bool IsAscii(std::string_view text);
// Nothing if `text` is not UTF-8.
std::optional<std::string> ToNfc(std::string_view text);

// For a terminal or a log: control characters and invalid UTF-8 become \xNN.
std::string Printable(std::string_view text);
// A JSON string, quotes included. Invalid UTF-8 becomes U+FFFD.
std::string JsonString(std::string_view text);

// "1.5 MiB"
std::string FormatBytes(uint64_t bytes);
// "8 MiB", "1.5GB" or "4096". Nothing for any other text.
std::optional<uint64_t> ParseBytes(std::string_view text);
// "1 asset", "1,200 assets"
std::string Counted(uint64_t count, std::string_view noun);

// Finds the candidate that a mistyped word most likely means.
class NearestWord {
 public:
  explicit NearestWord(std::string_view word);
  // The candidate must outlive this object.
  void Consider(std::string_view candidate);
  // Empty if none came close.
  std::string_view Best() const { return best_; }

 private:
  std::string word_;
  std::string_view best_;
  size_t limit_;  // A candidate must be nearer than this.
  std::vector<size_t> row_;
};

// "; did you mean 'X'?", or nothing if no candidate comes close.
std::string DidYouMean(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace assetc::tool
