#include <fmt/core.h>

#include <span>

#include "builders/common/settings.h"
#include "builders/common/text.h"
#include "builders/data/definition.h"

namespace assetc::builders {
namespace {

// For `key`, one of two things is expected.
struct Expectation {
  std::string_view key;
  std::string_view usual;
  std::string_view also{};

  bool Allows(std::string_view value) const {
    return EqualFolded(value, usual) || (!also.empty() && EqualFolded(value, also));
  }
};

// A definition's Type, and the FileType of its first file.
constexpr Expectation kPrimaryKinds[] = {{"Mesh", "Mesh"},
                                         {"Material", "Material"},
                                         {"SpeedTree", "SpeedTree"},
                                         {"SpeedWind", "SpeedWind"},
                                         {"Plant Type", "ImageSet", "Texture"},
                                         {"Particle Script", "ParticleScript"},
                                         {"Sound", "Sound"},
                                         {"Font", "Font"},
                                         {"Icon", "Icon", "Texture"},
                                         {"Frame XML", "XML"},
                                         {"ImageSet", "ImageSet", "XML"},
                                         {"Python Script", "PythonScript"},
                                         {"Mosaic", "Mosaic"},
                                         {"Movie", "Movie"},
                                         {"Texture", "Texture"}};

// An extension that leaves no doubt, and its FileType.
constexpr Expectation kKindsByExtension[] = {{".mesh", "Mesh"},
                                             {".material", "Material", "Shader"},
                                             {".asset", "AssetDefinition"},
                                             {".skeleton", "Skeleton"},
                                             {".physics", "Physics"},
                                             {".particle", "ParticleScript"},
                                             {".png", "Texture", "Icon"},
                                             {".dds", "Texture", "Icon"},
                                             {".tga", "Texture", "Icon"},
                                             {".jpg", "Texture", "Icon"},
                                             {".bmp", "Texture", "Icon"},
                                             {".wav", "Sound", "Movie"},
                                             {".ogg", "Sound", "Movie"},
                                             {".ttf", "Font"},
                                             {".py", "PythonScript"},
                                             {".tre", "SpeedTree"},
                                             {".mmf", "Mosaic"}};

// A FileType that the client loads from its own folder only.
constexpr Expectation kFixedFolders[] = {{"PythonScript", "Scripts/", "Interface/FrameXML/"},
                                         {"Shader", "GpuPrograms/"},
                                         {"XML", "Interface/FrameXML/", "Interface/Imagesets/"},
                                         {"ImageSet", "Interface/Imagesets/"}};

// Scripts and shaders need no definition, so each checks its own place. An extension, and its FileType.
constexpr Expectation kSelfChecked[] = {{".py", "PythonScript"}, {".cg", "Shader"}, {".hlsl", "Shader"}};

constexpr std::string_view kDefinitionFolder = "AssetDefinitions/";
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

const Expectation* FindExpectation(std::span<const Expectation> table, std::string_view key) {
  const auto row = std::ranges::find_if(table, [&](const Expectation& e) { return EqualFolded(e.key, key); });
  return row == table.end() ? nullptr : &*row;
}

const Expectation* FindByExtension(std::span<const Expectation> table, std::string_view path) {
  return FindExpectation(table, path.substr(std::min(path.rfind('.'), path.size())));
}

// Other and None claim nothing, and a FileType that is unknown has had its warning.
bool StatesKind(const DefinitionFile& file) {
  const auto names_it = [&](const Expectation& row) { return row.Allows(file.type); };
  return std::ranges::any_of(kPrimaryKinds, names_it) || std::ranges::any_of(kKindsByExtension, names_it);
}

void CheckKinds(sdk::Context& context, const Definition& definition) {
  if (const Expectation* primary = FindExpectation(kPrimaryKinds, definition.type)) {
    if (definition.files.empty()) {
      context.Warning({}, fmt::format("this {} definition lacks its primary file", definition.type));
    } else if (const DefinitionFile& first = definition.files[0];
               !primary->Allows(first.type) && StatesKind(first)) {
      context.Warning(first.position,
                      fmt::format("the first file is the primary, and in a {} definition its FileType should "
                                  "be {}, not {}",
                                  definition.type, primary->usual, first.type));
    }
  }
  for (const DefinitionFile& file : definition.files) {
    const std::string_view target = file.target;
    const Expectation* kind = FindByExtension(kKindsByExtension, target);
    if (kind != nullptr && !kind->Allows(file.type) && StatesKind(file)) {
      context.Warning(file.position, fmt::format("'{}' is listed with the FileType {}, but a {} file is a {}",
                                                 target, file.type, kind->key, kind->usual));
    }
  }
}

// Why the client would not find the file. Empty if it would.
std::string LocationProblem(std::string_view file_type, std::string_view path) {
  const std::string_view folder = FolderOf(path);
  if (const Expectation* fixed = FindExpectation(kFixedFolders, file_type)) {
    return fixed->Allows(folder) ? "" : fmt::format("it loads a {} file from {}", file_type, fixed->usual);
  }
  if (std::ranges::any_of(kClientFolders, [&](auto known) { return EqualFolded(known, folder); })) return "";
  return "it reads only its standard folders, and not their subfolders";
}

bool LocationChecksWanted(sdk::Context& context) {
  Settings settings(context, "multiverse");
  const bool wanted = settings.Bool("check_locations").value_or(true);
  return settings.Finish() && wanted;
}

void WarnOfLocation(sdk::Context& context, sdk::Position position, std::string_view path,
                    std::string_view problem) {
  context.Warning(position,
                  fmt::format("the Multiverse client will not look for '{}': {}; for another engine, set "
                              "multiverse.check_locations = false",
                              path, problem));
}

// Multiverse's tools see a definition only directly in AssetDefinitions, so one that lies elsewhere is not
// part of a repository for that client.
void CheckLocations(sdk::Context& context, const Definition& definition) {
  if (!EqualFolded(FolderOf(context.SourcePath()), kDefinitionFolder) || !LocationChecksWanted(context))
    return;
  for (const DefinitionFile& file : definition.files) {
    if (!file.new_name.empty()) continue;  // It is moved on purpose.
    if (FindByExtension(kSelfChecked, file.target) != nullptr) continue;
    const std::string path = context.Resolve(file.target);
    // A plant type's imageset is read by the engine like a texture, not by the interface.
    const std::string problem =
        LocationProblem(definition.type == "Plant Type" ? "Texture" : file.type, path);
    if (!problem.empty()) WarnOfLocation(context, file.position, path, problem);
  }
}

}  // namespace

void CheckOwnLocation(sdk::Context& context) {
  const std::string_view path = context.SourcePath();
  const Expectation* kind = FindByExtension(kSelfChecked, path);
  const std::string problem = kind != nullptr ? LocationProblem(kind->usual, path) : "";
  if (problem.empty() || context.Glob(fmt::format("{}*.asset", kDefinitionFolder)).empty()) return;
  if (LocationChecksWanted(context)) WarnOfLocation(context, {}, path, problem);
}

void CheckDefinition(sdk::Context& context, const Definition& definition) {
  CheckKinds(context, definition);
  CheckLocations(context, definition);
}

}  // namespace assetc::builders
