// Patterns over asset paths, in any ASCII letter case.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assetc::tool {

// `*` and `?` stop at a slash, `**` does not, and `{a,b}` is either.
class Glob {
 public:
  // Matches from the source root.
  static Glob Anchored(std::string_view pattern);
  // As people write patterns in a config: one with no slash matches in any folder, and one that ends in a
  // slash matches all that is in that folder.
  static Glob Loose(std::string_view pattern);
  // `*` and `%` each match any run of characters, slashes too, and nothing else is special.
  static Glob Wildcard(std::string_view pattern);

  static bool IsPattern(std::string_view text) { return text.find_first_of("*?{") != std::string_view::npos; }

  bool Matches(std::string_view path) const;
  // What every match starts with.
  std::string_view Prefix() const { return prefix_; }
  // For each choice of the braces, the folded pieces of text that each of its matches holds.
  std::vector<std::vector<std::string_view>> LiteralRuns() const;
  bool operator<(const Glob& other) const { return programs_ < other.programs_; }

 private:
  explicit Glob(std::vector<std::string> programs);

  std::vector<std::string> programs_;  // One for each choice of the braces.
  std::string prefix_;
};

}  // namespace assetc::tool
