#include "builders/scan/ogre_syntax.h"

#include "builders/common/text.h"

namespace assetc::builders {
namespace {

constexpr bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }
constexpr bool IsOgreSeparator(char c) { return IsLineEnd(c) || c == '{' || c == '}'; }

// The size of the word that `text` starts with.
size_t OgreWordSize(std::string_view text) {
  if (IsOgreSeparator(text[0])) return 1;
  size_t size = 1;
  if (text[0] == '"') {
    while (size < text.size() && text[size] != '"' && !IsLineEnd(text[size])) ++size;
    return size < text.size() && text[size] == '"' ? size + 1 : size;
  }
  // A comment may follow a word directly, but the slashes of a URL are not one.
  const auto comment = [&] { return text.substr(size, 2) == "//" && text[size - 1] != ':'; };
  while (size < text.size() && !IsBlank(text[size]) && !IsOgreSeparator(text[size]) &&
         !(text[size] == '/' && comment())) {
    ++size;
  }
  return size;
}

// "texture_unit" for `abstract texture_unit Base` and for `texture_unit: Base`.
std::string_view OgreBlockKind(std::span<const std::string_view> header) {
  const std::string_view word = header[header.size() > 1 && header[0] == "abstract" ? 1 : 0];
  return word.substr(0, word.find(':', 1));
}

}  // namespace

std::vector<std::string_view> SplitOgreWords(std::string_view text) {
  std::vector<std::string_view> words;
  words.reserve(std::min<size_t>(text.size() / 3, 4096));
  while (!text.empty()) {
    size_t size = 1;
    if (text.starts_with("//")) {
      while (size < text.size() && !IsLineEnd(text[size])) ++size;
    } else if (text.starts_with("/*")) {
      size = std::min(text.find("*/", 2), text.size() - 2) + 2;
    } else if (IsLineEnd(text[0]) || !IsBlank(text[0])) {
      size = OgreWordSize(text);
      words.push_back(text.substr(0, size));
    }
    text.remove_prefix(size);
  }
  return words;
}

std::string_view Unquoted(std::string_view word) {
  if (!word.starts_with('"')) return word;
  word.remove_prefix(1);
  return word.substr(0, word.find('"'));
}

OgreSyntax::OgreSyntax(std::string_view text) : words_(SplitOgreWords(text)) {
  std::vector<std::string_view> blocks;
  blocks.reserve(8);
  statements_.reserve(words_.size() / 3);
  bool after_statement = false;
  for (size_t at = 0; at < words_.size(); ++at) {
    const char first = words_[at][0];
    if (!IsOgreSeparator(first)) {
      const size_t start = at;
      while (at + 1 < words_.size() && !IsOgreSeparator(words_[at + 1][0])) ++at;
      statements_.push_back(
          {std::span(words_).subspan(start, at + 1 - start), blocks.empty() ? "" : blocks.back()});
    } else if (first == '{') {
      if (after_statement) statements_.back().opens_block = true;
      blocks.push_back(after_statement ? OgreBlockKind(statements_.back().words) : words_[at]);
    } else if (first == '}' && !blocks.empty()) {
      blocks.pop_back();
    }
    if (!IsLineEnd(first)) after_statement = !IsOgreSeparator(first);
  }
}

}  // namespace assetc::builders
