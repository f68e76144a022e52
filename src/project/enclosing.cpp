#include "project/enclosing.h"

#include <atomic>
#include <filesystem>

#include "base/error.h"
#include "project/scan.h"

namespace assetc::tool {
namespace {

bool HasConfig(const std::filesystem::path& folder) { return StampOf(folder / kConfigName).has_value(); }

bool ScanReaches(const std::string& project_folder, const std::string& real, ThreadPool& pool) {
  Diagnostics faults;
  Project project;
  try {
    project = OpenProject({.folder = project_folder}, faults);
  } catch (const Error&) {
    return false;  // It builds nothing.
  }
  if (!project.InSources(real)) return false;
  std::atomic<bool> reached = false;
  Scan(project, pool, [&](uint32_t /*root*/, const Folder& folder) {
    if (folder.real == real) reached = true;
  });
  return reached;
}

}  // namespace

std::optional<std::string> ProjectThatScans(const std::string& folder, const std::string& build,
                                            ThreadPool& pool) {
  const std::string real = RealPath(folder);
  for (std::filesystem::path above = real; above.has_relative_path(); above = above.parent_path()) {
    if (HasConfig(above) && ScanReaches(above, real, pool)) return above;
  }
  const std::filesystem::path maker = RealPath(build + "/../..");
  if ((HasConfig(maker) || IsFolder(maker / ".assetc")) && ScanReaches(maker, real, pool)) return maker;
  return std::nullopt;
}

}  // namespace assetc::tool
