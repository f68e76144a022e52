#include <fmt/core.h>

#include <span>

#include "builders/common/settings.h"
#include "builders/common/text.h"
#include "builders/data/definition.h"
#include "builders/data/multiverse_layout.h"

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

bool LocationChecksWanted(sdk::Context& context) {
  Settings settings(context, "multiverse");
  const bool wanted = settings.Bool("check_locations").value_or(true);
  return settings.Finish() && wanted;
}

void CheckLocations(sdk::Context& context, const Definition& definition) {
  if (!EqualFolded(FolderOf(context.SourcePath()), kDefinitionFolder) || !LocationChecksWanted(context))
    return;
  for (const DefinitionFile& file : definition.files) {
    if (!file.new_name.empty()) continue;  // It is moved on purpose.
    const std::string path = context.Resolve(file.target);
    // A plant type's imageset is read by the engine like a texture, not by the interface.
    std::string warning = LocationWarning(path, definition.type == "Plant Type" ? "Texture" : file.type);
    if (warning.empty()) warning = UnlistedLocationWarning(path, "");
    if (!warning.empty()) context.Warning(file.position, std::move(warning));
  }
}

}  // namespace

void CheckDefinition(sdk::Context& context, const Definition& definition) {
  CheckKinds(context, definition);
  CheckLocations(context, definition);
}

}  // namespace assetc::builders
