// Levels of detail. A level is a copy of the node and its mesh with other indices, so all share the vertices,
// and with them the skin weights and morph targets.
#include <meshoptimizer.h>

#include <algorithm>

#include "builders/mesh/optimize.h"

namespace assetc::builders::mesh {
namespace {

// The indices for each ratio. Empty where the level before has to serve.
using Levels = std::vector<std::vector<uint32_t>>;

Levels Simplify(const Model& model, const Value& primitive, bool has_neighbours,
                std::span<const double> ratios, double max_error) {
  Levels levels(ratios.size());
  const std::optional<size_t> index_accessor = AsIndex(primitive["indices"]);
  const std::optional<size_t> position_accessor = AsIndex(primitive["attributes"]["POSITION"]);
  if (!DrawsTriangles(primitive) || !index_accessor || !position_accessor) return levels;

  std::vector<uint32_t> indices = model.accessors[*index_accessor].Indices();
  const auto [first, last] = std::ranges::minmax(indices);
  for (uint32_t& index : indices) index -= first;
  std::vector<float> positions;
  for (size_t vertex = first; vertex <= last; ++vertex) {
    for (size_t axis = 0; axis < 3; ++axis) {
      positions.push_back(static_cast<float>(model.accessors[*position_accessor].Number(vertex, 0, axis)));
    }
  }

  const unsigned flags = has_neighbours ? meshopt_SimplifyLockBorder : 0;  // Or cracks would open.
  size_t fewest = indices.size();
  for (size_t level = 0; level < ratios.size(); ++level) {
    const size_t wanted = static_cast<size_t>(static_cast<double>(indices.size()) * ratios[level]) / 3 * 3;
    std::vector<uint32_t> simpler(indices.size());
    simpler.resize(meshopt_simplify(simpler.data(), indices.data(), indices.size(), positions.data(),
                                    positions.size() / 3, 3 * sizeof(float), wanted,
                                    static_cast<float>(max_error), flags, nullptr));
    if (simpler.empty() || simpler.size() >= fewest) continue;
    fewest = simpler.size();
    for (uint32_t& index : simpler) index += first;
    if (!IsBlended(model.json, primitive)) OrderTriangles(simpler);
    levels[level] = std::move(simpler);
  }
  return levels;
}

Value NamedForLevel(Value object, const Value& original, size_t level) {
  const std::string& name = original["name"].Text();
  if (!name.empty()) Set(object, "name", name + "_LOD" + std::to_string(level + 1));
  return object;
}

// Level L of mesh M becomes mesh (L + 1) * meshes + M.
void AddLodMeshes(sdk::JobContext& context, Model& model, std::span<const double> ratios, double max_error) {
  std::vector<std::pair<const Value*, bool>> primitives;
  for (const Value& mesh : model.json["meshes"].Items()) {
    const Value::Array& parts = mesh["primitives"].Items();
    for (const Value& primitive : parts) primitives.emplace_back(&primitive, parts.size() > 1);
  }
  std::vector<Levels> levels(primitives.size(), Levels(ratios.size()));
  context.ParallelFor(primitives.size(), [&](size_t index) {
    if (context.Cancelled()) return;
    levels[index] = Simplify(model, *primitives[index].first, primitives[index].second, ratios, max_error);
  });

  Value::Array& meshes = List(model.json, "meshes");
  const size_t count = meshes.size();
  for (size_t level = 0; level < ratios.size(); ++level) {
    auto next = levels.begin();
    for (size_t index = 0; index < count; ++index) {
      Value mesh = NamedForLevel(meshes[level * count + index], meshes[index], level);
      for (Value& primitive : List(mesh, "primitives")) {
        const std::vector<uint32_t>& indices = (*next++)[level];
        if (indices.empty()) continue;
        Set(primitive, "indices", model.AddAccessor(Accessor::FromIndices(indices)));
        if (EncodesNgons(primitive)) Take(Member(primitive, "extensions"), kNgonExtension);
      }
      meshes.push_back(std::move(mesh));
    }
  }
}

// A level replaces its node together with the children, so a parent hands its mesh to a new child. Returns
// the node that then has each node's mesh.
std::vector<size_t> MoveMeshesToLeaves(Value::Array& nodes) {
  constexpr const char* kInstancing = "EXT_mesh_gpu_instancing";
  std::vector<size_t> holders(nodes.size());
  for (size_t index = 0; index < holders.size(); ++index) {
    Value& node = nodes[index];
    holders[index] = index;
    if (node["mesh"].IsNull() || node["children"].Items().empty()) continue;
    Value leaf;
    for (const char* key : {"mesh", "skin", "weights"}) {
      if (!node[key].IsNull()) Set(leaf, key, Take(node, key));
    }
    if (!node["extensions"][kInstancing].IsNull()) {
      Set(Member(leaf, "extensions"), kInstancing, Take(Member(node, "extensions"), kInstancing));
    }
    holders[index] = nodes.size();
    Append(node, "children", nodes.size());
    nodes.push_back(std::move(leaf));
  }
  return holders;
}

void AnimateLods(Value& animation, const Value::Array& nodes, std::span<const size_t> holders) {
  Value::Array& channels = List(animation, "channels");
  for (size_t index = 0, count = channels.size(); index < count; ++index) {
    std::optional<size_t> node = AsIndex(channels[index]["target"]["node"]);
    if (!node) continue;
    if (channels[index]["target"]["path"].Text() == "weights") node = holders[*node];
    Set(Member(channels[index], "target"), "node", *node);
    for (const Value& level : nodes[*node]["extensions"]["MSFT_lod"]["ids"].Items()) {
      Value channel = channels[index];
      Set(Member(channel, "target"), "node", level);
      channels.push_back(std::move(channel));
    }
  }
}

}  // namespace

void AddLods(sdk::JobContext& context, Model& model, std::span<const double> ratios, double max_error) {
  Value& json = model.json;
  const auto has_mesh = [](const Value& node) { return !node["mesh"].IsNull(); };
  if (ratios.empty() || std::ranges::none_of(json["nodes"].Items(), has_mesh)) return;
  if (UsesExtension(json, "MSFT_lod")) return;
  if (UsesExtension(json, "KHR_animation_pointer")) {
    return context.Warning({}, "it gets no LODs, since KHR_animation_pointer would not animate them");
  }
  const size_t meshes = json["meshes"].Items().size();
  AddLodMeshes(context, model, ratios, max_error);

  AddExtension(json, "MSFT_lod", false);
  Value::Array& nodes = List(json, "nodes");
  const std::vector<size_t> holders = MoveMeshesToLeaves(nodes);
  for (const size_t holder : holders) {
    const std::optional<size_t> mesh = AsIndex(nodes[holder]["mesh"]);
    if (!mesh) continue;
    Value lod;
    for (size_t level = 0; level < ratios.size(); ++level) {
      Append(lod, "ids", nodes.size());
      nodes.push_back(NamedForLevel(nodes[holder], nodes[holder], level));
      Set(nodes.back(), "mesh", (level + 1) * meshes + *mesh);
    }
    Set(Member(nodes[holder], "extensions"), "MSFT_lod", std::move(lod));
  }
  if (json["animations"].IsNull()) return;
  for (Value& animation : List(json, "animations")) AnimateLods(animation, nodes, holders);
}

}  // namespace assetc::builders::mesh
