// The materials that an OBJ uses, from its .mtl files to glTF.
#pragma once

#include <assetc/builder.h>

#include <map>
#include <string>
#include <vector>

#include "builders/mesh/tree.h"

namespace assetc::builders::mesh {

struct MtlStatement {
  std::string keyword;
  std::string value;
  std::string image;  // If it names one: its path from the OBJ's folder.
};

struct Mtl {
  sdk::Position position;  // Of the mtllib that leads to it.
  std::vector<MtlStatement> statements;
};

struct MtlLibraries {
  std::vector<sdk::SourceDependency> files;
  std::vector<sdk::Reference> missing;
  std::map<std::string, Mtl, std::less<>> materials;  // Only those that a usemtl names.
};

MtlLibraries ReadMtlLibraries(sdk::Context& context, std::string_view obj_text);

// Adds a material and its textures, and returns its index. With no statements it is plain white.
size_t AddMaterial(Value& json, std::string_view name, const Mtl& mtl);
// Of a material that AddMaterial made.
bool HasTextures(const Value& material);

}  // namespace assetc::builders::mesh
