// The syntax that all OGRE scripts share: statements of words, one a line, and blocks in braces.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace assetc::builders {

// Every view points into the script, so its address gives its position.
struct OgreStatement {
  std::span<const std::string_view> words;  // At least one. A quoted word keeps its quotes.
  std::string_view block;                   // The kind of the block that holds it. Empty at the top level.
  bool opens_block = false;
};

class OgreSyntax {
 public:
  explicit OgreSyntax(std::string_view text);
  OgreSyntax(const OgreSyntax&) = delete;
  OgreSyntax& operator=(const OgreSyntax&) = delete;

  const std::vector<OgreStatement>& Statements() const { return statements_; }

 private:
  std::vector<std::string_view> words_;
  std::vector<OgreStatement> statements_;
};

// Splits at blanks, and drops comments. A brace or a line end is a word of its own.
std::vector<std::string_view> SplitOgreWords(std::string_view text);

std::string_view Unquoted(std::string_view word);

// The text from the first of these words to the last.
inline std::string_view TextOf(std::span<const std::string_view> words) {
  return words.empty() ? std::string_view()
                       : std::string_view(words.front().data(), words.back().data() + words.back().size());
}

}  // namespace assetc::builders
