#include "project/project_files.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "project/not_sources.h"

namespace assetc::tool {
namespace {

struct GlobWalk {
  const Project& project;
  const Glob glob;
  const size_t max_depth;
  std::vector<std::string> found{};
  std::set<std::string> trail{};  // Real paths. Only links can lead back to one.

  void Enter(const std::string& folder, size_t depth) {
    const std::string real = RealPath(InProject(project, folder));
    if (depth > max_depth || !trail.insert(real).second) return;
    const std::vector<std::string> names = ListFolder(real);
    OutputMarks marks;
    for (const std::string& name : names) marks.See(name);
    const bool output = marks.IsOutput() && folder.size() > glob.Prefix().size();
    for (size_t i = 0; i < names.size() && !output; ++i) Visit(folder + names[i], depth);
    trail.erase(real);
  }

  void Visit(const std::string& path, size_t depth) {
    const std::string clean = CleanPath(path);
    const size_t common = std::min(clean.size(), glob.Prefix().size());
    if (!EqualFolded(clean.substr(0, common), glob.Prefix().substr(0, common))) return;
    // Litter counts only where the pattern spells out the start of its name.
    if (IsLitter(FileNameOf(path)) && FolderOf(clean).size() >= glob.Prefix().size()) return;
    if (IsFolder(InProject(project, path))) {
      Enter(path + "/", depth + 1);
    } else if (glob.Matches(clean)) {
      found.push_back(path);
    }
  }
};

void ReplaceFolder(std::string& text, const std::string& folder, std::string_view shown) {
  const auto in_name = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
                                std::string_view("._-").find(text[at]) != std::string_view::npos);
  };
  for (size_t at = 0; (at = text.find(folder, at)) != std::string::npos; ++at) {
    const size_t end = at + folder.size();
    if (in_name(end) || (at > 0 && in_name(at - 1))) continue;
    const bool inside = end < text.size() && text[end] == '/';
    const std::string_view itself = shown.empty() ? "." : shown.substr(0, shown.size() - 1);
    text.replace(at, folder.size() + (inside ? 1 : 0), inside ? shown : itself);
  }
}

}  // namespace

std::vector<std::string> MatchProjectFiles(const Project& project, std::string_view pattern) {
  std::string clean = CleanPath(pattern);
  if (!Glob::IsPattern(clean) && IsFolder(InProject(project, clean))) clean += "/**";
  const bool deep = clean.find("**") != std::string::npos;
  GlobWalk walk{project, Glob::Anchored(clean),
                deep ? SIZE_MAX : static_cast<size_t>(std::ranges::count(clean, '/'))};
  size_t ups = 0;
  while (clean.compare(3 * ups, 3, "../") == 0) ++ups;
  walk.Enter(clean.substr(0, 3 * ups), ups);
  return std::move(walk.found);
}

std::string FindProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* const variable = std::getenv("PATH");
  for (std::string_view rest = variable != nullptr ? variable : "/usr/bin:/bin"; !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    const std::string path = std::string(folder) + "/" + name;
    if (folder.starts_with('/') && StampOf(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

std::string InProject(const Project& project, std::string_view path) {
  return (path.starts_with('/') ? "" : project.folder + "/").append(path);
}

std::string WithoutCheckout(const Project& project, std::string text) {
  if (project.folder != "/") ReplaceFolder(text, project.folder, "");
  for (const SourceRoot& root : project.source_roots) {
    if (root.folder != "/" && !IsWithin(root.folder, project.folder))
      ReplaceFolder(text, root.folder, root.shown);
  }
  return text;
}

}  // namespace assetc::tool
