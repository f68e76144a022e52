#include "project/any_case.h"

#include <unistd.h>

#include <climits>

#include "base/file.h"
#include "base/text.h"

namespace assetc::tool {
namespace {

std::string OneSpelling(const std::string& name) { return FoldCase(ToNfc(name).value_or(name)); }

}  // namespace

std::optional<std::string> AnyCaseFinder::Find(const std::string& path) {
  if (path.size() >= PATH_MAX || path.find('\0') != std::string::npos) return std::nullopt;
  if (path.empty() || access(path.c_str(), F_OK) == 0) return path;
  const size_t slash = path.rfind('/');
  const std::optional<std::string> folder = Find(path.substr(0, slash));
  if (!folder) return std::nullopt;
  if (std::string exact = *folder + path.substr(slash); access(exact.c_str(), F_OK) == 0) return exact;
  const Names& names = NamesIn(*folder);
  const auto found = names.find(OneSpelling(path.substr(slash + 1)));
  if (found == names.end()) return std::nullopt;
  return *folder + "/" + found->second;
}

const AnyCaseFinder::Names& AnyCaseFinder::NamesIn(const std::string& folder) {
  const auto [listed, added] = folders_.try_emplace(folder);
  if (added) {
    for (const std::string& name : ListFolder(folder + "/")) listed->second.emplace(OneSpelling(name), name);
  }
  return listed->second;
}

}  // namespace assetc::tool
