// "Did you mean": finds the word that a mistyped one most likely stands for.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace assetc::sdk {

// Names match in any ASCII letter case.
constexpr char FoldCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }

inline std::string FoldCase(std::string_view text) {
  std::string folded(text);
  for (char& c : folded) c = FoldCase(c);
  return folded;
}

constexpr bool EqualFolded(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return FoldCase(x) == FoldCase(y); });
}

class NearestWord {
 public:
  explicit NearestWord(std::string_view word)
      : word_(FoldCase(word)), limit_(std::min<size_t>(word.size() / 3, 5) + 2) {
    // A folder and an extension that are right say little about a name.
    const std::string_view file = word.substr(word.rfind('/') + 1);
    limit_ = std::min(limit_, std::max<size_t>(file.substr(0, file.rfind('.')).size() / 2 + 1, 3));
  }

  // The candidate must outlive this object.
  void Consider(std::string_view candidate) {
    std::string_view a = word_;
    std::string_view b = candidate;
    if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= limit_) return;
    while (!a.empty() && !b.empty() && a.front() == FoldCase(b.front())) {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
    // Levenshtein distance, one row at a time.
    row_.resize(a.size() + 1);
    std::iota(row_.begin(), row_.end(), size_t{0});
    for (const char c : b) {
      size_t diagonal = row_[0]++;
      size_t least = row_[0];
      for (size_t i = 1; i <= a.size(); ++i) {
        const size_t replaced = diagonal + (a[i - 1] == FoldCase(c) ? 0 : 1);
        diagonal = row_[i];
        row_[i] = std::min({replaced, row_[i] + 1, row_[i - 1] + 1});
        least = std::min(least, row_[i]);
      }
      if (least >= limit_) return;
    }
    if (row_.back() >= limit_ || row_.back() >= word_.size()) return;
    limit_ = row_.back();
    best_ = candidate;
  }

  // Empty if none came close.
  std::string_view Best() const { return best_; }

 private:
  std::string word_;
  std::string_view best_;
  size_t limit_;  // A candidate must be nearer than this.
  std::vector<size_t> row_;
};

// "; did you mean 'X'?", or nothing if no candidate comes close.
inline std::string DidYouMean(std::string_view word, const std::vector<std::string_view>& candidates) {
  NearestWord nearest(word);
  for (const std::string_view candidate : candidates) nearest.Consider(candidate);
  return nearest.Best().empty() ? "" : "; did you mean '" + std::string(nearest.Best()) + "'?";
}

}  // namespace assetc::sdk
