#include "project/project.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "project/any_case.h"

namespace assetc::tool {
namespace {

bool MarksCode(std::string_view name) {
  constexpr std::string_view kFiles[] = {
      "CMakeLists.txt", "Makefile",     "GNUmakefile",      "meson.build", "configure.ac",   "Cargo.toml",
      "package.json",   "go.mod",       "pom.xml",          "setup.py",    "pyproject.toml", "SConstruct",
      "premake5.lua",   "build.gradle", "build.gradle.kts", "build.zig",   "platformio.ini", "MODULE.bazel"};
  constexpr std::string_view kExtensions[] = {".sln", ".vcxproj", ".csproj", ".xcodeproj", ".uproject"};
  return std::ranges::find(kFiles, name) != std::end(kFiles) ||
         std::ranges::find(kExtensions, ExtensionOf(name)) != std::end(kExtensions);
}

std::string ReadConfigText(const std::string& path) {
  if (StampOf(path).value_or(Stamp()).size > sdk::kMaxTextBytes)
    throw Error("the file is larger than the limit of 1 GiB for a config");
  return ReadFile(path);
}

SourceRoot RootAt(const std::string& folder, const Project& project) {
  const std::string shown = RelativePath(folder, project.folder);
  return {folder, shown == "." ? "" : shown + "/"};
}

void FindSourceRoots(Project& project, AnyCaseFinder& finder, Diagnostics& diagnostics) {
  std::vector<Placed> sources = project.config.sources;
  if (sources.empty()) {
    const std::optional<std::string> fallback = DefaultSources(project.folder, finder);
    if (!fallback) {
      diagnostics.push_back(
          {.message =
               fmt::format("'{}' is a code checkout with no 'assets' folder, so it is not packed whole; name "
                           "the asset folders in {}, as in: sources = [\"data\"]",
                           project.folder, kConfigName)});
      return;
    }
    sources.push_back({*fallback});
  }
  for (const Placed& source : sources) {
    const auto fault = [&](const std::string& message) {
      diagnostics.push_back({Severity::kError, std::string(kConfigName), source.position, message});
    };
    std::string folder = Locate(source.text, project.folder);
    if (!IsFolder(folder)) folder = RealPath(finder.Find(folder).value_or(folder));
    if (!IsFolder(folder)) {
      const std::string parent(FolderOf(folder));
      std::vector<std::string> siblings = ListFolder(parent);
      std::erase_if(siblings, [&](const std::string& name) { return !IsFolder(parent + name); });
      fault(fmt::format(
          "the source folder '{}' does not exist{}", source.text,
          DidYouMean(FileNameOf(folder), std::vector<std::string_view>(siblings.begin(), siblings.end()))));
    } else if (std::ranges::count(project.source_roots, folder, &SourceRoot::folder) > 0) {
      fault(fmt::format("the source folder '{}' is listed twice", source.text));
    } else {
      project.source_roots.push_back(RootAt(folder, project));
    }
  }
}

// Built on its own, such a folder would ship what its project keeps out, and get a build among the sources.
void RefuseSourcesOfOuterProject(const std::string& folder, const std::string& typed) {
  for (std::string outer = folder; outer.find('/', 1) != std::string::npos;) {
    outer.erase(outer.rfind('/'));
    const std::string config = outer + "/" + std::string(kConfigName);
    if (!StampOf(config)) continue;
    Diagnostics ignored;
    std::vector<Placed> sources = ParseConfig(ReadConfigText(config), ignored).sources;
    AnyCaseFinder finder;
    if (sources.empty()) sources.push_back({DefaultSources(outer, finder).value_or("assets")});
    const auto holds = [&](const Placed& source) { return IsWithin(folder, Locate(source.text, outer)); };
    if (std::ranges::none_of(sources, holds)) return;
    throw UsageError(
        fmt::format("'{}' is among the sources of the project '{}'; name that folder, or run assetc there",
                    typed, RelativePath(outer, RealPath("."))));
  }
}

// The file that has this asset path, if there is one.
std::optional<std::string> SourceFileAt(const Project& project, const std::string& path) {
  for (const SourceRoot& root : project.source_roots) {
    if (!root.only_file.empty() && !EqualFolded(root.only_path, path)) continue;
    const std::string file = root.folder + "/" + (root.only_file.empty() ? path : root.only_file);
    if (std::optional<std::string> found = AnyCaseFinder().Find(file)) return found;
  }
  return std::nullopt;
}

// Makes a list outside the sources a source root of its own. Returns its asset path.
std::string AdoptList(const std::string& file, Project& project) {
  SourceRoot outside = RootAt(RealPath(std::string(FolderOf(file))), project);
  outside.only_file = FileNameOf(file);
  for (const SourceRoot& known : project.source_roots) {
    if (known.folder == outside.folder && known.only_file == outside.only_file) return known.only_path;
  }
  const std::string name = CleanPath(outside.only_file);
  outside.only_path = name;
  for (unsigned number = 2; SourceFileAt(project, outside.only_path); ++number)
    outside.only_path = fmt::format("{} ({}){}", WithoutExtension(name), number, ExtensionOf(name));
  return project.source_roots.emplace_back(std::move(outside)).only_path;
}

// "assets/raw/**" is an easy slip, and what it was meant to keep out would ship.
void CheckPatterns(const Project& project, const Patterns& patterns, Diagnostics& diagnostics) {
  for (const SourceRoot& root : project.source_roots) {
    const auto starts_there = [&](const Glob& glob) {
      return glob.Prefix().starts_with(FoldCase(root.shown));
    };
    const auto holds_namesake = [&](const SourceRoot& other) {
      return !root.shown.starts_with("../") &&
             AnyCaseFinder().Find(other.folder + "/" + CleanPath(root.shown));
    };
    if (root.shown.empty() || std::ranges::none_of(patterns.globs, starts_there) ||
        std::ranges::any_of(project.source_roots, holds_namesake))
      continue;
    diagnostics.push_back({Severity::kError, std::string(kConfigName), patterns.position,
                           fmt::format("patterns start inside the source folder, so one that starts with "
                                       "'{}' matches nothing; remove that part",
                                       root.shown)});
  }
}

// Lets a root be the path of a file on disk, as a shell completes it.
void AdoptRoot(Placed& root, const std::string& base, Project& project, Diagnostics& diagnostics) {
  const std::string extension = FoldCase(ExtensionOf(root.text));
  const bool list = extension == ".assetlist" || extension == ".worldassets";
  const std::optional<std::string> file = list ? AnyCaseFinder().Find(Locate(root.text, base)) : std::nullopt;
  if (!file || !StampOf(*file) || project.InSources(*file)) {
    root.text = project.AssetPathOf(root.text, base);
    return;
  }
  const bool may_be_asset_path = !root.text.starts_with('.') && !root.text.starts_with('/');
  if (const auto twin = may_be_asset_path ? SourceFileAt(project, CleanPath(root.text)) : std::nullopt;
      twin && project.InSources(*twin)) {
    diagnostics.push_back({Severity::kError, std::string(root.position.line != 0 ? kConfigName : ""),
                           root.position,
                           fmt::format("the root '{0}' could be either of two lists; write './{0}' or '{1}'",
                                       root.text, RelativePath(*twin, base))});
  }
  root.text = AdoptList(*file, project);
}

}  // namespace

const Platform& Project::PlatformNamed(std::string_view name) const {
  std::vector<std::string_view> names;
  std::string listed;
  for (const Platform& platform : config.platforms) {
    if (EqualFolded(platform.name, name)) return platform;
    names.push_back(platform.name);
    listed.append(listed.empty() ? "" : ", ").append(platform.name);
  }
  const bool several = name.find_first_of(", ") != std::string_view::npos;
  throw UsageError(fmt::format("there is no platform '{}' (there are {}){}", name, listed,
                               several ? "; give -p once for each" : DidYouMean(name, names)));
}

bool Project::InSources(std::string_view path) const {
  return std::ranges::any_of(source_roots, [&](const SourceRoot& root) {
    return root.only_file.empty() && IsWithin(path, root.folder);
  });
}

std::string Project::AssetPathOf(const std::string& text, const std::string& base) const {
  const auto exists = [](const std::string& path) { return StampOf(path) || IsFolder(path); };
  const auto holds = [&](const SourceRoot& root) { return exists(root.folder + "/" + text); };
  if (text.empty() || std::ranges::any_of(source_roots, holds)) {
    if (!text.starts_with('.')) return text;
  }
  const std::string path = Locate(text, base);
  for (const SourceRoot& root : source_roots) {
    if (root.only_file.empty() && IsWithin(path, root.folder) && exists(path)) {
      return RelativePath(path, root.folder) + (IsFolder(path) ? "/" : "");
    }
  }
  return text;
}

std::string Locate(std::string path, const std::string& base) {
  std::ranges::replace(path, '\\', '/');
  return RealPath(path.starts_with('/') ? path : base + "/" + path);
}

std::optional<std::string> DefaultSources(const std::string& folder, AnyCaseFinder& finder) {
  if (const std::optional<std::string> assets = finder.Find(folder + "/assets");
      assets && IsFolder(*assets)) {
    return std::string(FileNameOf(*assets));
  }
  for (const auto& [spelling, name] : finder.NamesIn(folder)) {
    if (MarksCode(name)) return std::nullopt;
  }
  return ".";
}

Project OpenProject(const ProjectOptions& options, Diagnostics& diagnostics) {
  if (!IsFolder(options.folder)) {
    const bool preset = std::ranges::count(PresetNames(), options.folder) > 0;
    throw UsageError(fmt::format("the project '{}' is not a folder{}", options.folder,
                                 preset ? "; for the platform, write -p " + options.folder : ""));
  }
  Project project;
  project.folder = RealPath(options.folder);
  project.output = RealPath(options.output.empty() ? project.folder + "/build" : options.output);
  project.cache = RealPath(options.cache.empty() ? project.folder + "/.assetc" : options.cache);
  if (!options.trace.empty()) project.trace = RealPath(options.trace);

  AnyCaseFinder finder;  // One for all, since the project folder may itself hold 100,000 sources.
  const std::optional<std::string> config = finder.Find(project.folder + "/" + std::string(kConfigName));
  if (!config) RefuseSourcesOfOuterProject(project.folder, options.folder);
  try {
    project.config = ParseConfig(config ? ReadConfigText(*config) : "", diagnostics);
  } catch (const Error& error) {
    diagnostics.push_back({Severity::kError, std::string(kConfigName), {}, error.what()});
  }
  if (CountOf(diagnostics, Severity::kError) > 0) return project;
  FindSourceRoots(project, finder, diagnostics);
  CheckPatterns(project, project.config.ignore, diagnostics);
  for (const Rule& rule : project.config.rules) CheckPatterns(project, rule.match, diagnostics);
  for (const CommandConfig& command : project.config.commands)
    CheckPatterns(project, command.match, diagnostics);
  for (const Placed& plugin : project.config.plugins) {
    const std::string path = Locate(plugin.text, project.folder);
    project.plugin_files.push_back(RealPath(finder.Find(path).value_or(path)));
  }

  project.roots = project.config.roots;
  if (!options.roots.empty()) {
    project.roots.emplace();
    for (const std::string& root : options.roots) project.roots->push_back({std::string(Trim(root))});
  }
  if (project.roots) {
    const std::string base = options.roots.empty() ? project.folder : RealPath(".");
    for (Placed& root : *project.roots) {
      const bool here = StampOf(Locate(root.text, base)).has_value();
      AdoptRoot(root, here || IsFolder(Locate(root.text, base)) ? base : project.folder, project,
                diagnostics);
    }
  }
  for (PackConfig& pack : project.config.packs) {
    for (Placed& root : pack.roots) AdoptRoot(root, project.folder, project, diagnostics);
  }
  return project;
}

}  // namespace assetc::tool
