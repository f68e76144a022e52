// A project as one run sees it: its config, and where its sources, output and cache are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/any_case.h"
#include "project/config.h"

namespace assetc::tool {

// As typed, so relative to the current folder. Empty means the default.
struct ProjectOptions {
  std::string folder = ".";
  std::string output{};
  std::string cache{};
  std::vector<std::string> roots{};  // These replace the config's.
  std::string trace{};
};

struct SourceRoot {
  std::string folder;  // Absolute, with links resolved.
  std::string shown;   // From the project folder, with a final slash, or empty.
  // Set for a list that is named as a root and lies outside the sources. It is read, and does not ship.
  std::string only_file{};
  std::string only_path{};  // That list's asset path: its name, with a number added if that is taken.
};

struct Project {
  std::string folder;  // These four are absolute, with links resolved.
  std::string output;
  std::string cache;
  std::string trace;  // Empty if this run writes none.
  Config config;
  std::vector<SourceRoot> source_roots;
  std::vector<std::string>
      plugin_files;  // One for each of the config's plugins: absolute, with links resolved.
  std::optional<std::vector<Placed>> roots;  // Absent: everything ships.

  // Throws a UsageError if there is none of this name.
  const Platform& PlatformNamed(std::string_view name) const;
  // Whether an absolute path, with its links resolved, lies in a source root.
  bool InSources(std::string_view path) const;
  // The asset path for a path to a file in a source root, as typed in `base`. Any other text stays as it is.
  std::string AssetPathOf(const std::string& text, const std::string& base) const;
};

// The project is fit to build only if this adds no error.
Project OpenProject(const ProjectOptions& options, Diagnostics& diagnostics);

// The real place of a path as typed in `base`, with either slash.
std::string Locate(std::string path, const std::string& base);

// "assets", "." or, where the folder is plainly a code checkout, nothing.
std::optional<std::string> DefaultSources(const std::string& folder, AnyCaseFinder& finder);

}  // namespace assetc::tool
