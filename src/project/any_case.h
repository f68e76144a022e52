// Finds a file on disk as asset paths match: in any ASCII letter case and either Unicode form.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

namespace assetc::tool {

// It lists each folder once, so it must not outlive a run.
class AnyCaseFinder {
 public:
  using Names = std::unordered_map<std::string, std::string>;  // As on disk, by their one spelling.

  // `path` is absolute. The exact spelling wins.
  std::optional<std::string> Find(const std::string& path);
  const Names& NamesIn(const std::string& folder);

 private:
  std::unordered_map<std::string, Names> folders_;
};

}  // namespace assetc::tool
