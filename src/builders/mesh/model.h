// A glTF in memory, which each reader makes and each later step edits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "builders/mesh/tree.h"

namespace assetc::builders::mesh {

inline constexpr uint64_t kLargestGlb = UINT32_MAX;

// The numbers are glTF's.
enum class Mode : uint8_t { kPoints = 0, kLines = 1, kTriangles = 4 };
enum class Component : uint16_t {
  kInt8 = 5120,
  kUint8 = 5121,
  kInt16 = 5122,
  kUint16 = 5123,
  kUint32 = 5125,
  kFloat = 5126
};
size_t SizeOf(Component component);

struct Accessor {
  Component component = Component::kFloat;
  size_t rows = 1;
  size_t columns = 1;
  std::string bytes{};  // Every element, with no gaps between them.
  bool sparse = false;  // Whether the source left the zeros out.

  size_t ColumnSize() const;  // Those of a matrix are padded to four bytes.
  size_t ElementSize() const { return ColumnSize() * columns; }
  size_t Count() const { return bytes.size() / ElementSize(); }
  // Not normalized.
  double Number(size_t element, size_t column, size_t row) const;

  std::vector<uint32_t> Indices() const;
  // In 16 bits if they fit.
  static Accessor FromIndices(std::span<const uint32_t> indices);
};

struct Model {
  // It has no buffers or buffer views, and its accessors and embedded images name none. The writer adds them.
  Value json;
  std::vector<Accessor> accessors;       // One for each in the JSON.
  std::map<size_t, std::string> images;  // The embedded ones.

  // A scalar or a vector. Returns its index.
  size_t AddAccessor(Accessor accessor);
};

bool DrawsTriangles(const Value& primitive);
// By this extension, triangles in a row that start with the same index form one polygon.
inline constexpr std::string_view kNgonExtension = "FB_ngon_encoding";
inline bool EncodesNgons(const Value& primitive) { return !primitive["extensions"][kNgonExtension].IsNull(); }
// The accessors of a primitive's attributes and morph targets.
std::vector<size_t> VertexAccessors(const Value& primitive);
void ForEachPrimitive(Value& json, const std::function<void(Value& primitive)>& visit);
// Whether the triangles must be drawn in their order.
bool IsBlended(const Value& json, const Value& primitive);
bool UsesExtension(const Value& json, std::string_view name);
void AddExtension(Value& json, const char* name, bool required);

// Each place outside a primitive that names an accessor, as a pattern for Visit.
inline constexpr std::string_view kOtherAccessorUses[] = {
    "skins/*/inverseBindMatrices", "animations/*/samplers/*/input", "animations/*/samplers/*/output",
    "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/?"};

}  // namespace assetc::builders::mesh
