#include "builders/mesh/obj_reader.h"

#include <fmt/core.h>
#include <meshoptimizer.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "builders/common/out_of_reach.h"
#include "builders/common/text.h"
#include "builders/mesh/mtl.h"
#include "builders/mesh/optimize.h"
#include "builders/mesh/polygon.h"

namespace assetc::builders::mesh {
namespace {

template <typename Visitor>
void ForEachFace(Part& part, Visitor visit) {
  std::span<Corner> rest = part.corners;
  for (const Face& face : part.faces) {
    visit(face, rest.first(face.corners));
    rest = rest.subspan(face.corners);
  }
}

void AddToNormal(Vec3& normal, const Direction& direction) {
  for (size_t axis = 0; axis < 3; ++axis) normal[axis] += static_cast<float>(direction[axis]);
}

// A vertex gets one normal for each smoothing group that it is in: the mean of its faces, by their area.
void SmoothNormals(Obj& obj) {
  const auto first = static_cast<uint32_t>(obj.normals.size());
  struct Link {
    uint32_t group;
    uint32_t next;
  };
  std::vector<Link> links;  // One for each new normal, chained by vertex.
  std::vector<uint32_t> heads;
  for (Part& part : obj.parts) {
    if (!part.key.smoothed) continue;
    heads.resize(obj.positions.size(), kNoIndex);
    part.key.has_normals = true;
    ForEachFace(part, [&](const Face& face, std::span<Corner> corners) {
      const Direction direction = PolygonNormal(corners, obj.positions);
      for (Corner& corner : corners) {
        uint32_t link = heads[corner.position];
        while (link != kNoIndex && links[link].group != face.smoothing_group) link = links[link].next;
        if (link == kNoIndex) {
          link = static_cast<uint32_t>(links.size());
          links.push_back({face.smoothing_group, std::exchange(heads[corner.position], link)});
          obj.normals.emplace_back();
        }
        corner.normal = first + link;
        AddToNormal(obj.normals[corner.normal], direction);
      }
    });
  }
}

// glTF wants unit normals. A corner whose normal has no direction gets that of its face.
void NormalizeNormals(Obj& obj) {
  const bool any_blank = std::ranges::find(obj.normals, Vec3{}) != obj.normals.end();
  for (Part& part : obj.parts) {
    if (!any_blank || !part.key.has_normals) continue;
    ForEachFace(part, [&](const Face& /*face*/, std::span<Corner> corners) {
      for (Corner& corner : corners) {
        if (obj.normals[corner.normal] != Vec3{}) continue;
        corner.normal = static_cast<uint32_t>(obj.normals.size());
        AddToNormal(obj.normals.emplace_back(), PolygonNormal(corners, obj.positions));
      }
    });
  }
  for (Vec3& normal : obj.normals) {
    const Direction wide = {normal[0], normal[1], normal[2]};
    const double length = std::sqrt(wide[0] * wide[0] + wide[1] * wide[1] + wide[2] * wide[2]);
    for (float& part : normal) part = static_cast<float>(part / length);
    if (!std::isnormal(length)) normal = {0, 0, 1};
  }
}

// Scanners write colours from 0 to 255 as well as from 0 to 1.
void NormalizeColors(Obj& obj) {
  const bool bytes =
      std::ranges::any_of(obj.colors, [](const auto& color) { return std::ranges::max(color) > 2; });
  const bool byte_alpha = std::ranges::any_of(obj.colors, [](const auto& color) { return color[3] > 2; });
  for (auto& color : obj.colors) {
    for (size_t i = 0; i < color.size(); ++i) {
      color[i] = std::clamp((i < 3 ? bytes : byte_alpha) ? color[i] / 255 : color[i], 0.0F, 1.0F);
    }
  }
}

Part PointCloud(const Obj& obj) {
  Part part{{.object = {}, .group = {}, .material = {}, .mode = Mode::kPoints}};
  part.key.has_uvs = obj.uvs.size() == obj.positions.size();
  part.key.has_normals = obj.normals.size() == obj.positions.size();
  for (uint32_t index = 0; index < obj.positions.size(); ++index)
    part.corners.push_back({index, index, index});
  return part;
}

template <size_t kRows>
Accessor Gather(const std::vector<std::array<float, kRows>>& values, std::span<const Corner> vertices,
                uint32_t Corner::*index) {
  constexpr size_t kSize = kRows * sizeof(float);
  Accessor accessor{Component::kFloat, kRows, 1, std::string(vertices.size() * kSize, '\0')};
  for (size_t at = 0; at < vertices.size(); ++at) {
    std::memcpy(&accessor.bytes[at * kSize], values[vertices[at].*index].data(), kSize);
  }
  return accessor;
}

struct Geometry {
  std::vector<std::pair<const char*, Accessor>> attributes;
  Accessor indices;
};

Geometry MakeGeometry(const Obj& obj, Part& part) {
  std::vector<Corner>& corners = part.corners;
  const size_t count = corners.size();
  PadToTriangles(corners);
  std::vector<uint32_t> numbers(corners.size());
  std::vector<Corner> vertices(meshopt_generateVertexRemap(numbers.data(), nullptr, corners.size(),
                                                           corners.data(), corners.size(), sizeof(Corner)));
  for (size_t at = 0; at < count; ++at) vertices[numbers[at]] = corners[at];
  numbers.resize(count);

  std::vector<uint32_t> triangles;
  triangles.reserve(part.faces.empty() ? 0 : 3 * (count - 2 * part.faces.size()));
  ForEachFace(part, [&](const Face&, std::span<Corner> face) {
    const auto first = static_cast<size_t>(face.data() - corners.data());
    Triangulate(face, obj.positions, std::span(numbers).subspan(first, face.size()), triangles);
  });
  corners = std::vector<Corner>();

  Geometry geometry{{}, Accessor::FromIndices(part.faces.empty() ? numbers : triangles)};
  auto& attributes = geometry.attributes;
  attributes.emplace_back("POSITION", Gather(obj.positions, vertices, &Corner::position));
  if (part.key.has_normals) attributes.emplace_back("NORMAL", Gather(obj.normals, vertices, &Corner::normal));
  if (part.key.has_uvs) attributes.emplace_back("TEXCOORD_0", Gather(obj.uvs, vertices, &Corner::uv));
  if (!obj.colors.empty())
    attributes.emplace_back("COLOR_0", Gather(obj.colors, vertices, &Corner::position));
  return geometry;
}

// An object is a node, and its groups are that node's children.
class SceneBuilder {
 public:
  SceneBuilder(sdk::Context& context, std::string_view text)
      : context_(context), libraries_(ReadMtlLibraries(context, text)) {
    model_.json = MakeObject({{"asset", MakeObject({{"version", "2.0"}, {"generator", "assetc"}})},
                              {"scene", 0},
                              {"scenes", MakeArray({MakeObject({})})}});
  }

  void Add(const PartKey& key, Geometry geometry) {
    const size_t material = Material(key.material);
    // glTF requires the coordinates that a material's textures use.
    if (!key.has_uvs && HasTextures(model_.json["materials"].Items()[material])) {
      const size_t bytes = geometry.attributes.front().second.Count() * 2 * sizeof(float);
      geometry.attributes.emplace_back("TEXCOORD_0",
                                       Accessor{Component::kFloat, 2, 1, std::string(bytes, '\0')});
    }
    Value primitive;
    for (auto& [name, accessor] : geometry.attributes) {
      Set(Member(primitive, "attributes"), name, model_.AddAccessor(std::move(accessor)));
    }
    Set(primitive, "indices", model_.AddAccessor(std::move(geometry.indices)));
    if (key.mode != Mode::kTriangles) Set(primitive, "mode", static_cast<int>(key.mode));
    Set(primitive, "material", material);

    const size_t node = Node(key.object, key.group);
    std::optional<size_t> mesh = AsIndex(model_.json["nodes"].Items()[node]["mesh"]);
    if (!mesh) {
      mesh = Append(model_.json, "meshes", Named(key.group.empty() ? key.object : key.group));
      Set(List(model_.json, "nodes")[node], "mesh", *mesh);
    }
    Append(List(model_.json, "meshes")[*mesh], "primitives", std::move(primitive));
  }

  Model Finish() && { return std::move(model_); }

 private:
  static Value Named(std::string_view name) {
    return name.empty() ? MakeObject({}) : MakeObject({{"name", AsUtf8(name)}});
  }

  size_t Node(std::string_view object, std::string_view group) {
    if (const auto found = nodes_.find({object, group}); found != nodes_.end()) return found->second;
    const bool is_root = object.empty() || group.empty();
    const size_t parent = is_root ? 0 : Node(object, {});
    const size_t node = Append(model_.json, "nodes", Named(group.empty() ? object : group));
    Append(List(model_.json, is_root ? "scenes" : "nodes")[parent], is_root ? "nodes" : "children", node);
    return nodes_[{object, group}] = node;
  }

  // Faces with no material get one too, since glTF's default is a metal.
  size_t Material(std::string_view name) {
    if (const auto found = materials_.find(name); found != materials_.end()) return found->second;
    const auto mtl = libraries_.materials.find(name);
    if (mtl != libraries_.materials.end())
      return materials_[name] = AddMaterial(model_.json, name, mtl->second);
    if (!name.empty() && name != "(null)" && !libraries_.files.empty() && libraries_.missing.empty()) {
      context_.Warning(
          {}, fmt::format("the material '{}' is in none of its .mtl files, so it is plain white", name));
    }
    return materials_[name] = AddMaterial(model_.json, name, {});
  }

  sdk::Context& context_;
  MtlLibraries libraries_;
  Model model_;
  std::map<std::pair<std::string_view, std::string_view>, size_t> nodes_;
  std::map<std::string_view, size_t> materials_;
};

}  // namespace

std::optional<Model> LoadObj(sdk::JobContext& context, std::string_view text) {
  std::optional<Obj> obj = ParseObj(context, text);
  if (!obj) return std::nullopt;
  if (obj->positions.empty()) throw OutOfReach("it has no vertices");
  if (obj->parts.empty()) obj->parts.push_back(PointCloud(*obj));
  SmoothNormals(*obj);
  NormalizeNormals(*obj);
  NormalizeColors(*obj);

  std::vector<Geometry> geometries(obj->parts.size());
  context.ParallelFor(geometries.size(),
                      [&](size_t index) { geometries[index] = MakeGeometry(*obj, obj->parts[index]); });
  SceneBuilder scene(context, text);
  for (size_t index = 0; index < geometries.size(); ++index) {
    scene.Add(obj->parts[index].key, std::move(geometries[index]));
  }
  return std::move(scene).Finish();
}

}  // namespace assetc::builders::mesh
