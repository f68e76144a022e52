#include "builders/mesh/model.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace assetc::builders::mesh {
namespace {

static_assert(std::endian::native == std::endian::little, "accessors are used in glTF's byte order");

template <typename T>
T LoadComponent(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
std::vector<uint32_t> WidenIndices(std::string_view bytes) {
  std::vector<uint32_t> indices(bytes.size() / sizeof(T));
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = LoadComponent<T>(&bytes[i * sizeof(T)]);
  return indices;
}

}  // namespace

size_t SizeOf(Component component) {
  return component <= Component::kUint8 ? 1 : component <= Component::kUint16 ? 2 : 4;
}

size_t Accessor::ColumnSize() const {
  const size_t size = rows * SizeOf(component);
  return columns > 1 ? (size + 3) / 4 * 4 : size;
}

double Accessor::Number(size_t element, size_t column, size_t row) const {
  const char* at = &bytes[(element * columns + column) * ColumnSize() + row * SizeOf(component)];
  switch (component) {
    case Component::kInt8:
      return LoadComponent<int8_t>(at);
    case Component::kUint8:
      return LoadComponent<uint8_t>(at);
    case Component::kInt16:
      return LoadComponent<int16_t>(at);
    case Component::kUint16:
      return LoadComponent<uint16_t>(at);
    case Component::kUint32:
      return LoadComponent<uint32_t>(at);
    case Component::kFloat:
      break;
  }
  return LoadComponent<float>(at);
}

std::vector<uint32_t> Accessor::Indices() const {
  if (SizeOf(component) == 1) return WidenIndices<uint8_t>(bytes);
  return SizeOf(component) == 2 ? WidenIndices<uint16_t>(bytes) : WidenIndices<uint32_t>(bytes);
}

Accessor Accessor::FromIndices(std::span<const uint32_t> indices) {
  // The largest value of a type restarts a strip, and so is no index.
  if (std::ranges::any_of(indices, [](uint32_t index) { return index >= UINT16_MAX; })) {
    return {Component::kUint32, 1, 1, {reinterpret_cast<const char*>(indices.data()), indices.size_bytes()}};
  }
  const std::vector<uint16_t> narrow(indices.begin(), indices.end());
  return {Component::kUint16, 1, 1, {reinterpret_cast<const char*>(narrow.data()), narrow.size() * 2}};
}

size_t Model::AddAccessor(Accessor accessor) {
  constexpr const char* kTypes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
  Append(json, "accessors", MakeObject({{"type", kTypes[accessor.rows - 1]}}));
  accessors.push_back(std::move(accessor));
  return accessors.size() - 1;
}

bool DrawsTriangles(const Value& primitive) {
  return primitive["mode"].IsNull() || AsIndex(primitive["mode"]) == static_cast<size_t>(Mode::kTriangles);
}

std::vector<size_t> VertexAccessors(const Value& primitive) {
  std::vector<size_t> accessors;
  const auto add = [&](const Value& attributes) {
    for (const auto& [name, value] : attributes.Members()) {
      if (const std::optional<size_t> index = AsIndex(value)) accessors.push_back(*index);
    }
  };
  add(primitive["attributes"]);
  for (const Value& target : primitive["targets"].Items()) add(target);
  return accessors;
}

void ForEachPrimitive(Value& json, const std::function<void(Value& primitive)>& visit) {
  if (json["meshes"].IsNull()) return;
  for (Value& mesh : List(json, "meshes")) {
    for (Value& primitive : List(mesh, "primitives")) visit(primitive);
  }
}

bool IsBlended(const Value& json, const Value& primitive) {
  const std::optional<size_t> material = AsIndex(primitive["material"]);
  return material && json["materials"].Items()[*material]["alphaMode"].Text() == "BLEND";
}

bool UsesExtension(const Value& json, std::string_view name) {
  return std::ranges::count(json["extensionsUsed"].Items(), name, &Value::Text) > 0;
}

void AddExtension(Value& json, const char* name, bool required) {
  if (UsesExtension(json, name)) return;
  Append(json, "extensionsUsed", name);
  if (required) Append(json, "extensionsRequired", name);
}

}  // namespace assetc::builders::mesh
