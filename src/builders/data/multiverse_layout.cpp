#include "builders/data/multiverse_layout.h"

#include <fmt/core.h>

#include "builders/common/text.h"

namespace assetc::builders {
namespace {

// A FileType that the client loads from its own folders only.
struct FixedFolder {
  std::string_view file_type;
  std::string_view usual;
  std::string_view also;
};

constexpr FixedFolder kFixedFolders[] = {{"PythonScript", "Scripts/", "Interface/FrameXML/"},
                                         {"Shader", "GpuPrograms/", "GpuPrograms/"},
                                         {"XML", "Interface/FrameXML/", "Interface/Imagesets/"},
                                         {"ImageSet", "Interface/Imagesets/", "Interface/Imagesets/"}};

constexpr std::string_view kClientFolders[] = {kDefinitionFolder,
                                               "Fonts/",
                                               "GpuPrograms/",
                                               "Icons/",
                                               "Imagefiles/",
                                               "Interface/FrameXML/",
                                               "Interface/Imagesets/",
                                               "Materials/",
                                               "Meshes/",
                                               "Misc/",
                                               "Movies/",
                                               "Particles/",
                                               "Physics/",
                                               "Scripts/",
                                               "Skeletons/",
                                               "Sounds/",
                                               "SpeedTree/",
                                               "Textures/"};

// The client's files that may lie in any of its folders.
constexpr std::string_view kClientExtensions[] = {
    ".bmp",     ".dds", ".ico",     ".imageset", ".jpg", ".material", ".mesh", ".mmf", ".ogg", ".particle",
    ".physics", ".png", ".program", ".skeleton", ".tga", ".tre",      ".ttf",  ".wav", ".wmv"};

}  // namespace

std::string LocationWarning(std::string_view path, std::string_view file_type) {
  const auto holds_it = [&](std::string_view folder) { return EqualFolded(folder, FolderOf(path)); };
  const auto* fixed = std::ranges::find(kFixedFolders, file_type, &FixedFolder::file_type);
  const bool is_fixed = fixed != std::end(kFixedFolders);
  if (is_fixed ? holds_it(fixed->usual) || holds_it(fixed->also)
               : std::ranges::any_of(kClientFolders, holds_it))
    return "";
  return fmt::format(
      "the Multiverse client will not look for '{}': {}; for another engine, set multiverse.check_locations "
      "= false",
      path,
      is_fixed ? fmt::format("it loads {} files from {}", file_type, fixed->usual)
               : "it reads only its standard folders, and not their subfolders");
}

std::string UnlistedLocationWarning(std::string_view path, std::string_view builder) {
  const auto is = [&](std::string_view extension) { return HasExtension(path, extension); };
  if (is(".py")) return LocationWarning(path, "PythonScript");
  if (is(".cg") || is(".hlsl")) return LocationWarning(path, "Shader");
  if (is(".xml") && builder == "interface-xml") return LocationWarning(path, "XML");
  return std::ranges::any_of(kClientExtensions, is) ? LocationWarning(path, "Other") : "";
}

}  // namespace assetc::builders
