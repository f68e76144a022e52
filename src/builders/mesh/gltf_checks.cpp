#include "builders/mesh/gltf_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "builders/common/out_of_reach.h"
#include "builders/mesh/model.h"
#include "builders/mesh/uri.h"

namespace assetc::builders::mesh {
namespace {

// The starts of the names of extensions that point at no buffer view, and rely on no order that this builder
// changes.
constexpr std::string_view kKeptExtensions[] = {"KHR_materials_",
                                                "EXT_materials_",
                                                "ADOBE_materials_",
                                                "KHR_texture_",
                                                "EXT_texture_",
                                                "MSFT_texture_",
                                                "MSFT_packing_",
                                                "KHR_lights_punctual",
                                                "EXT_lights_image_based",
                                                "KHR_mesh_quantization",
                                                "KHR_animation_pointer",
                                                "KHR_node_",
                                                "KHR_xmp",
                                                "EXT_mesh_gpu_instancing",
                                                "MSFT_lod",
                                                kNgonExtension};

// A place that holds an index, and the list that it is an index of.
constexpr std::pair<std::string_view, std::string_view> kIndexPlaces[] = {
    {"scene", "scenes"},
    {"scenes/*/nodes/*", "nodes"},
    {"nodes/*/children/*", "nodes"},
    {"nodes/*/mesh", "meshes"},
    {"nodes/*/skin", "skins"},
    {"nodes/*/camera", "cameras"},
    {"skins/*/joints/*", "nodes"},
    {"skins/*/skeleton", "nodes"},
    {"animations/*/channels/*/target/node", "nodes"},
    {"meshes/*/primitives/*/attributes/?", "accessors"},
    {"meshes/*/primitives/*/targets/*/?", "accessors"},
    {"meshes/*/primitives/*/indices", "accessors"},
    {"meshes/*/primitives/*/material", "materials"},
    {"materials/*/pbrMetallicRoughness/baseColorTexture/index", "textures"},
    {"materials/*/pbrMetallicRoughness/metallicRoughnessTexture/index", "textures"},
    {"materials/*/normalTexture/index", "textures"},
    {"materials/*/occlusionTexture/index", "textures"},
    {"materials/*/emissiveTexture/index", "textures"},
    {"textures/*/source", "images"},
    {"textures/*/sampler", "samplers"},
    {"images/*/bufferView", "bufferViews"},
    {"accessors/*/bufferView", "bufferViews"},
    {"accessors/*/sparse/indices/bufferView", "bufferViews"},
    {"accessors/*/sparse/values/bufferView", "bufferViews"},
    {"bufferViews/*/buffer", "buffers"}};

void CheckExtension(std::string_view name) {
  if (std::ranges::none_of(kKeptExtensions,
                           [&](std::string_view start) { return name.starts_with(start); })) {
    throw OutOfReach(
        fmt::format("it uses the glTF extension {}, which may rely on how its data is laid out", name));
  }
}

// Exporters do not always declare the extensions that they use, so the whole tree is searched.
void CheckExtensions(const Value& value) {
  for (const Value& item : value.Items()) CheckExtensions(item);
  for (const auto& [key, member] : value.Members()) {
    if (key != "extras") CheckExtensions(member);
  }
  for (const auto& [name, extension] : value["extensions"].Members()) CheckExtension(name);
}

void CheckIndices(const Value& json, std::string_view pattern, std::string_view list) {
  const size_t count = json[list].Items().size();
  Visit(json, pattern, [&](const Value& value, const std::string& place) {
    const std::optional<size_t> index = AsIndex(value);
    if (!index) throw std::runtime_error(fmt::format("{} must be an index into {}", place, list));
    if (*index >= count) {
      throw std::runtime_error(fmt::format("{} is {}, but {} holds {}", place, *index, list, count));
    }
  });
}

void CheckNodeTrees(const Value::Array& nodes) {
  std::vector<bool> has_parent(nodes.size());
  for (const Value& node : nodes) {
    for (const Value& child : node["children"].Items()) {
      const size_t index = AsIndex(child).value();
      if (has_parent[index]) throw std::runtime_error(fmt::format("nodes[{}] has two parents", index));
      has_parent[index] = true;
    }
  }
  std::vector<size_t> reached;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (!has_parent[index]) reached.push_back(index);
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Value& child : nodes[reached[next]]["children"].Items())
      reached.push_back(AsIndex(child).value());
  }
  if (reached.size() < nodes.size())
    throw std::runtime_error("the nodes form a loop: one is its own ancestor");
}

}  // namespace

void CheckReach(const Value& json) {
  const Value& version = json["asset"]["version"];
  // glTF 1.0 did not need a version, and kept its parts in objects.
  if (version.IsNull() && json["meshes"].As<Value::Object>() == nullptr) {
    throw std::runtime_error("this is not a glTF: it has no asset.version");
  }
  if (!version.Text().starts_with("2."))
    throw OutOfReach("assetc converts glTF 2, and this is another version");
  for (const Value& name : json["extensionsUsed"].Items()) CheckExtension(name.Text());
  CheckExtensions(json);
  for (const Value& buffer : json["buffers"].Items()) {
    const std::string& uri = buffer["uri"].Text();
    if (!IsDataUri(uri) && uri.find("://") != std::string::npos)
      throw OutOfReach("a buffer is outside the project");
  }
  for (const std::string_view pattern :
       {"buffers/*/extras", "bufferViews/*/extras", "accessors/*/sparse/extras"}) {
    Visit(json, pattern, [](const Value& extras, const std::string& place) {
      if (extras != MakeObject({})) throw OutOfReach(place + " would be lost");
    });
  }
}

void CheckStructure(const Value& json) {
  for (const auto& [pattern, list] : kIndexPlaces) CheckIndices(json, pattern, list);
  for (const std::string_view pattern : kOtherAccessorUses) CheckIndices(json, pattern, "accessors");
  for (const Value& animation : json["animations"].Items()) {
    CheckIndices(animation, "channels/*/sampler", "samplers");
  }
  CheckNodeTrees(json["nodes"].Items());
}

}  // namespace assetc::builders::mesh
