#include "builders/mesh/glb_writer.h"

#include <assetc/json.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "builders/common/byte_order.h"

namespace assetc::builders::mesh {
namespace {

constexpr const char* kMeshopt = "EXT_meshopt_compression";

// What an accessor is for. Where it has several uses, the later one here decides.
enum class Role : uint8_t { kOther, kTriangles, kIndices, kVertices, kImage };

size_t PaddedToFour(size_t size) { return (size + 3) / 4 * 4; }

struct View {
  Role role = Role::kOther;
  size_t stride = 0;
  std::string bytes{};
  std::string compressed{};  // Empty if it is stored as it is.
};

// The smallest and largest of each component, without those that are not finite.
void SetBounds(const Accessor& accessor, Value& json) {
  List(json, "min").clear();
  List(json, "max").clear();
  const size_t count = accessor.Count();
  for (size_t column = 0; column < accessor.columns; ++column) {
    for (size_t row = 0; row < accessor.rows; ++row) {
      double low = HUGE_VAL;
      double high = -HUGE_VAL;
      for (size_t element = 0; element < count; ++element) {
        const double number = accessor.Number(element, column, row);
        if (!std::isfinite(number)) continue;
        low = std::min(low, number);
        high = std::max(high, number);
      }
      if (low > high) low = high = 0;
      const bool real = accessor.component == Component::kFloat;
      Append(json, "min", real ? Literal(low) : Literal(static_cast<int64_t>(low)));
      Append(json, "max", real ? Literal(high) : Literal(static_cast<int64_t>(high)));
    }
  }
}

void Compress(View& view) {
  // The versions that the extension prescribes.
  [[maybe_unused]] static const bool kVersionsSet = [] {
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
    return true;
  }();
  if (view.role == Role::kImage) return;
  const size_t count = view.bytes.size() / view.stride;
  const auto encode = [&](size_t bound, auto encoder, auto... arguments) {
    view.compressed.resize(bound);
    view.compressed.resize(
        encoder(reinterpret_cast<unsigned char*>(view.compressed.data()), bound, arguments...));
  };
  if (view.role == Role::kOther || view.role == Role::kVertices) {
    if (view.stride % 4 != 0) return;
    encode(meshopt_encodeVertexBufferBound(count, view.stride), meshopt_encodeVertexBuffer, view.bytes.data(),
           count, view.stride);
    return;
  }
  if (view.stride == 1) return;
  const std::vector<uint32_t> indices =
      Accessor{view.stride == 2 ? Component::kUint16 : Component::kUint32, 1, 1, view.bytes}.Indices();
  const size_t vertices = size_t{std::ranges::max(indices)} + 1;
  using IndexEncoder = size_t (*)(unsigned char*, size_t, const unsigned*, size_t);
  if (view.role == Role::kTriangles) {
    encode(meshopt_encodeIndexBufferBound(count, vertices), IndexEncoder{meshopt_encodeIndexBuffer},
           indices.data(), count);
  } else {
    encode(meshopt_encodeIndexSequenceBound(count, vertices), IndexEncoder{meshopt_encodeIndexSequence},
           indices.data(), count);
  }
}

// Data of one role and stride shares a buffer view.
class Layout {
 public:
  void PlaceAccessor(const Accessor& accessor, Role role, Value& json) {
    Set(json, "componentType", static_cast<int>(accessor.component));
    Set(json, "count", accessor.Count());
    if (!accessor.sparse || !PlaceSparse(accessor, json)) Place(accessor, role, json);
  }

  void PlaceImage(std::string bytes, Value& json) {
    Set(json, "bufferView", views_.size());
    views_.push_back({Role::kImage, 1, std::move(bytes)});
  }

  std::vector<View> TakeViews() { return std::move(views_); }

 private:
  void Place(const Accessor& accessor, Role role, Value& json) {
    const size_t size = accessor.ElementSize();
    const size_t stride = role == Role::kVertices ? PaddedToFour(size) : size;
    const auto [entry, is_new] = indices_.try_emplace({role, stride}, views_.size());
    if (is_new) views_.push_back({role, stride});
    std::string& bytes = views_[entry->second].bytes;
    Set(json, "bufferView", entry->second);
    if (!bytes.empty()) Set(json, "byteOffset", bytes.size());
    if (stride == size) {
      bytes += accessor.bytes;
      return;
    }
    for (size_t at = 0; at < accessor.bytes.size(); at += size) {
      bytes.append(accessor.bytes, at, size).append(stride - size, '\0');
    }
  }

  // False if that would be no smaller.
  bool PlaceSparse(const Accessor& accessor, Value& json) {
    const size_t size = accessor.ElementSize();
    std::vector<uint32_t> places;
    Accessor values{accessor.component, accessor.rows, accessor.columns};
    for (size_t index = 0, count = accessor.Count(); index < count; ++index) {
      const std::string_view element = std::string_view(accessor.bytes).substr(index * size, size);
      const bool needs_one = places.empty() && index + 1 == count;  // The list may not be empty.
      if (element.find_first_not_of('\0') == std::string_view::npos && !needs_one) continue;
      places.push_back(static_cast<uint32_t>(index));
      values.bytes += element;
    }
    const Accessor indices = Accessor::FromIndices(places);
    if (indices.bytes.size() + values.bytes.size() >= accessor.bytes.size()) return false;
    Value& sparse = Member(json, "sparse");
    Set(sparse, "count", places.size());
    Set(Member(sparse, "indices"), "componentType", static_cast<int>(indices.component));
    Place(indices, Role::kOther, Member(sparse, "indices"));
    Place(values, Role::kOther, Member(sparse, "values"));
    return true;
  }

  std::vector<View> views_;
  std::map<std::pair<Role, size_t>, size_t> indices_;
};

std::vector<View> LayOut(Model& model) {
  std::vector<Role> roles(model.accessors.size());
  std::vector<bool> is_position(roles.size());
  ForEachPrimitive(model.json, [&](const Value& primitive) {
    for (const size_t accessor : VertexAccessors(primitive)) roles[accessor] = Role::kVertices;
    if (const auto accessor = AsIndex(primitive["attributes"]["POSITION"])) is_position[*accessor] = true;
    if (const auto accessor = AsIndex(primitive["indices"])) {
      // The codec for triangles may start one at another corner.
      const bool turnable = DrawsTriangles(primitive) && !EncodesNgons(primitive);
      roles[*accessor] = std::max(roles[*accessor], turnable ? Role::kTriangles : Role::kIndices);
    }
  });

  Layout layout;
  for (size_t index = 0; index < roles.size(); ++index) {
    const Accessor accessor = std::move(model.accessors[index]);
    Value& json = List(model.json, "accessors")[index];
    layout.PlaceAccessor(accessor, roles[index], json);
    if (is_position[index] || !json["min"].IsNull() || !json["max"].IsNull()) SetBounds(accessor, json);
  }
  for (auto& [index, bytes] : model.images)
    layout.PlaceImage(std::move(bytes), List(model.json, "images")[index]);
  return layout.TakeViews();
}

// Adds the buffers and their views to the JSON. Returns the size of the binary chunk.
size_t DescribeViews(const std::vector<View>& views, Value& json) {
  constexpr int kArrayBuffer = 34962;
  constexpr int kElementArrayBuffer = 34963;
  // Buffer 0 is the chunk. Buffer 1 has no data: it is where compressed views are decoded to.
  size_t sizes[2] = {};
  const auto range = [&](size_t buffer, const std::string& bytes) {
    const size_t offset = std::exchange(sizes[buffer], sizes[buffer] + PaddedToFour(bytes.size()));
    return MakeObject({{"buffer", buffer}, {"byteOffset", offset}, {"byteLength", bytes.size()}});
  };
  for (const View& view : views) {
    const bool is_index = view.role == Role::kTriangles || view.role == Role::kIndices;
    Value entry = range(view.compressed.empty() ? 0 : 1, view.bytes);
    if (view.role == Role::kVertices) Set(entry, "byteStride", view.stride);
    if (is_index || view.role == Role::kVertices) {
      Set(entry, "target", is_index ? kElementArrayBuffer : kArrayBuffer);
    }
    if (!view.compressed.empty()) {
      Value stored = range(0, view.compressed);
      Set(stored, "byteStride", view.stride);
      Set(stored, "count", view.bytes.size() / view.stride);
      Set(stored, "mode", !is_index ? "ATTRIBUTES" : view.role == Role::kTriangles ? "TRIANGLES" : "INDICES");
      Set(Member(entry, "extensions"), kMeshopt, std::move(stored));
    }
    Append(json, "bufferViews", std::move(entry));
  }
  if (sizes[0] > 0) Append(json, "buffers", MakeObject({{"byteLength", sizes[0]}}));
  if (sizes[1] > 0) {
    const Value fallback = MakeObject({{kMeshopt, MakeObject({{"fallback", true}})}});
    Append(json, "buffers", MakeObject({{"byteLength", sizes[1]}, {"extensions", fallback}}));
    AddExtension(json, kMeshopt, true);
  }
  return sizes[0];
}

}  // namespace

void WriteGlb(sdk::JobContext& context, Model model, bool compress) {
  std::vector<View> views = LayOut(model);
  if (compress) context.ParallelFor(views.size(), [&](size_t index) { Compress(views[index]); });
  const size_t binary_size = DescribeViews(views, model.json);
  std::string text;
  sdk::AppendJson(text, model.json);
  text.resize(PaddedToFour(text.size()), ' ');

  const uint64_t size = 12 + 8 + text.size() + (binary_size > 0 ? 8 + binary_size : 0);
  if (size > kLargestGlb) throw std::runtime_error("the model is larger than the limit of 4 GiB for a GLB");
  std::string head = "glTF";
  AppendLittle(head, 2);
  AppendLittle(head, size);
  AppendLittle(head, text.size());
  head.append("JSON").append(text);
  if (binary_size > 0) {
    AppendLittle(head, binary_size);
    head.append("BIN") += '\0';
  }
  context.Write({}, head);
  for (View& view : views) {
    std::string& bytes = view.compressed.empty() ? view.bytes : view.compressed;
    bytes.resize(PaddedToFour(bytes.size()));
    context.Write({}, bytes);
  }
}

}  // namespace assetc::builders::mesh
