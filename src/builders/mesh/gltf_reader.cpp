#include "builders/mesh/gltf_reader.h"

#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <set>

#include "builders/common/byte_order.h"
#include "builders/common/out_of_reach.h"
#include "builders/mesh/gltf_checks.h"
#include "builders/mesh/uri.h"
#include "builders/scan/scanners.h"

namespace assetc::builders::mesh {
namespace {

// Without a fallback, the field is required. No size that a GLB can hold is refused, and none overflows.
size_t SizeField(const Value& object, std::string_view key, std::string_view place,
                 std::optional<size_t> fallback = std::nullopt) {
  const std::optional<size_t> size = object[key].IsNull() ? fallback : AsIndex(object[key]);
  if (!size) throw std::runtime_error(fmt::format("{} needs a whole number for {}", place, key));
  if (*size > kLargestGlb) {
    throw std::runtime_error(fmt::format("{}.{} is past the limit of 4 GiB for a GLB", place, key));
  }
  return *size;
}

Component ComponentField(const Value& object, std::string_view place) {
  const size_t number = SizeField(object, "componentType", place);
  using enum Component;
  for (const Component component : {kInt8, kUint8, kInt16, kUint16, kUint32, kFloat}) {
    if (number == static_cast<size_t>(component)) return component;
  }
  throw std::runtime_error(fmt::format("{} has the unknown componentType {}", place, number));
}

// An accessor with no elements yet.
Accessor ShapeOf(const Value& json, std::string_view place) {
  const std::string& type = json["type"].Text();
  Accessor accessor{ComponentField(json, place)};
  if (type == "SCALAR") return accessor;
  const bool is_matrix = type.starts_with("MAT");
  if (type.size() != 4 || (!is_matrix && !type.starts_with("VEC")) || type[3] < '2' || type[3] > '4') {
    throw std::runtime_error(fmt::format("{} has the unknown type '{}'", place, type));
  }
  accessor.rows = static_cast<size_t>(type[3] - '0');
  accessor.columns = is_matrix ? accessor.rows : 1;
  return accessor;
}

bool HoldsIndices(const Accessor& accessor) {
  using enum Component;
  return accessor.rows == 1 &&
         (accessor.component == kUint8 || accessor.component == kUint16 || accessor.component == kUint32);
}

bool HasBinaryChunk(std::string_view file) {
  const uint64_t chunk = GlbScanSize(file);
  return chunk != 0 && chunk + 8 <= file.size() && file.substr(chunk + 4, 3) == "BIN";
}

class BinaryReader {
 public:
  BinaryReader(sdk::Context& context, const Value& json) : views_(json["bufferViews"]) {
    Visit(json, "buffers/*", [&](const Value& buffer, const std::string& place) {
      const std::string_view bytes = LoadBuffer(context, buffer["uri"].Text(), place);
      const size_t size = SizeField(buffer, "byteLength", place);
      if (bytes.size() < size) {
        throw std::runtime_error(
            fmt::format("{} is cut short: it declares {} bytes and holds {}", place, size, bytes.size()));
      }
      buffers_.push_back(bytes);
    });
  }

  // The view that `user` names.
  std::string_view View(const Value& user, std::string_view place) const {
    const size_t index = SizeField(user, "bufferView", place);
    const Value& view = views_.Items()[index];
    const std::string name = fmt::format("bufferViews[{}]", index);
    const std::string_view buffer = buffers_[SizeField(view, "buffer", name)];
    const size_t offset = SizeField(view, "byteOffset", name, 0);
    const size_t size = SizeField(view, "byteLength", name);
    if (offset + size > buffer.size()) throw std::runtime_error(name + " reaches past the end of its buffer");
    return buffer.substr(offset, size);
  }

  Accessor ReadAccessor(const Value& json, const std::string& place) const {
    Accessor accessor = ShapeOf(json, place);
    const size_t size = accessor.ElementSize();
    const size_t count = SizeField(json, "count", place);
    if (count == 0) throw std::runtime_error(place + " has no elements");
    accessor.sparse = json["bufferView"].IsNull();
    accessor.bytes = accessor.sparse ? std::string(count * size, '\0') : Elements(json, place, count, size);

    const Value& sparse = json["sparse"];
    if (sparse.IsNull()) return accessor;
    const std::string name = place + ".sparse";
    const size_t changes = SizeField(sparse, "count", name);
    Accessor places{ComponentField(sparse["indices"], name)};
    if (!HoldsIndices(places) || changes == 0) throw std::runtime_error(name + " needs unsigned indices");
    places.bytes = Elements(sparse["indices"], name, changes, places.ElementSize());
    const std::string values = Elements(sparse["values"], name, changes, size);
    for (size_t from = 0; const uint32_t index : places.Indices()) {
      if (index >= count)
        throw std::runtime_error(fmt::format("{} sets element {} of {}", name, index, count));
      values.copy(&accessor.bytes[index * size], size, size * from++);
    }
    return accessor;
  }

 private:
  std::string_view LoadBuffer(sdk::Context& context, const std::string& uri, const std::string& place) {
    if (IsDataUri(uri)) return decoded_.emplace_back(DecodeDataUri(uri, place));
    if (!uri.empty()) {
      std::optional<std::string_view> bytes = context.Read("./" + PercentDecoded(uri));
      if (!bytes) bytes = context.Read("./" + uri);
      if (!bytes) throw std::runtime_error(fmt::format("cannot find '{}', the file of {}", uri, place));
      return *bytes;
    }
    const std::string_view file = context.Source();
    if (!buffers_.empty() || !HasBinaryChunk(file)) {
      throw std::runtime_error(place + " has no uri, and is not the binary chunk of a GLB");
    }
    const uint64_t chunk = GlbScanSize(file);
    return file.substr(chunk + 8, LoadLittle(file, chunk));
  }

  std::string Elements(const Value& user, const std::string& place, size_t count, size_t size) const {
    constexpr size_t kLongestStride = 252;
    const std::string_view view = View(user, place);
    const size_t offset = SizeField(user, "byteOffset", place, 0);
    size_t stride = SizeField(views_.Items()[SizeField(user, "bufferView", place)], "byteStride", place, 0);
    if (stride == 0) stride = size;
    if (stride < size || stride > kLongestStride) {
      throw std::runtime_error(
          fmt::format("{} has elements of {} bytes, {} bytes apart", place, size, stride));
    }
    if (offset + (count - 1) * stride + size > view.size()) {
      throw std::runtime_error(place + " reaches past the end of its buffer view");
    }
    if (stride == size) return std::string(view.substr(offset, count * size));
    std::string bytes(count * size, '\0');
    for (size_t index = 0; index < count; ++index)
      view.copy(&bytes[index * size], size, offset + index * stride);
    return bytes;
  }

  const Value& views_;
  std::vector<std::string_view> buffers_;
  std::deque<std::string> decoded_;
};

// Accessors can be sparse or overlap, so a small file could ask for any amount of memory.
void CheckUnpackedSize(const Value& json) {
  uint64_t total = 0;
  Visit(json, "accessors/*", [&](const Value& accessor, const std::string& place) {
    total += ShapeOf(accessor, place).ElementSize() * SizeField(accessor, "count", place);
    if (total > kLargestGlb)
      throw std::runtime_error("the accessors hold more than the limit of 4 GiB for a GLB");
  });
}

void CheckPositions(const Accessor& positions, const std::string& place) {
  if (positions.rows != 3 || positions.columns != 1)
    throw std::runtime_error(place + " needs VEC3 positions");
  for (size_t vertex = 0, count = positions.Count(); vertex < count; ++vertex) {
    if (!std::isfinite(positions.Number(vertex, 0, 0) + positions.Number(vertex, 0, 1) +
                       positions.Number(vertex, 0, 2))) {
      throw std::runtime_error(fmt::format("{}: the position of vertex {} is not finite", place, vertex));
    }
  }
}

void CheckPrimitives(const Model& model) {
  std::set<size_t> checked_positions;
  Visit(model.json, "meshes/*/primitives/*", [&](const Value& primitive, const std::string& place) {
    const std::vector<size_t> attributes = VertexAccessors(primitive);
    if (attributes.empty()) throw std::runtime_error(place + " has no attributes");
    const size_t vertices = model.accessors[attributes.front()].Count();
    for (const size_t attribute : attributes) {
      if (const size_t count = model.accessors[attribute].Count(); count != vertices) {
        throw std::runtime_error(
            fmt::format("{} has attributes of {} and of {} vertices", place, vertices, count));
      }
    }
    const std::optional<size_t> positions = AsIndex(primitive["attributes"]["POSITION"]);
    if (positions && checked_positions.insert(*positions).second)
      CheckPositions(model.accessors[*positions], place);

    size_t corners = vertices;
    if (const std::optional<size_t> index = AsIndex(primitive["indices"])) {
      const Accessor& indices = model.accessors[*index];
      if (!HoldsIndices(indices)) throw std::runtime_error(place + " needs unsigned scalars as indices");
      corners = indices.Count();
      if (const uint32_t highest = std::ranges::max(indices.Indices()); highest >= vertices) {
        throw std::runtime_error(
            fmt::format("{} has the index {}, but {} vertices", place, highest, vertices));
      }
    }
    if (DrawsTriangles(primitive) && corners % 3 != 0) {
      throw std::runtime_error(
          fmt::format("{} has {} corners, which are not whole triangles", place, corners));
    }
  });
}

void EmbedImages(Model& model, const BinaryReader& reader) {
  for (size_t index = 0; index < model.json["images"].Items().size(); ++index) {
    Value& image = List(model.json, "images")[index];
    const std::string place = fmt::format("images[{}]", index);
    if (!image["bufferView"].IsNull()) {
      model.images[index] = reader.View(image, place);
    } else if (const std::string& uri = image["uri"].Text(); uri.starts_with("data:image/")) {
      model.images[index] = DecodeDataUri(uri, place);
      Set(image, "mimeType", uri.substr(5, uri.find_first_of(";,") - 5));
      Take(image, "uri");
    }
  }
}

}  // namespace

std::optional<Value> ReadGltfJson(sdk::Context& context, std::string_view start) {
  std::string decoded;
  std::string_view text;
  if (const uint64_t end = GlbScanSize(start); end != 0) {
    if (LoadLittle(start, 4) != 2) throw OutOfReach("assetc converts glTF 2, and this is another version");
    const uint64_t size = LoadLittle(start, 8);
    if (std::max(size, end) > context.SourceSize()) {
      throw std::runtime_error(fmt::format("the GLB is cut short: it declares {} bytes and holds {}",
                                           std::max(size, end), context.SourceSize()));
    }
    text = start.substr(kGlbJsonOffset, end - kGlbJsonOffset);
    while (text.ends_with('\0')) text.remove_suffix(1);
    const uint64_t known = HasBinaryChunk(start) ? end + 8 + LoadLittle(start, end) : end;
    if (known + 8 <= size) throw OutOfReach("the GLB has a chunk that assetc does not know");
  } else {
    text = DecodeText(start, decoded);
    if (HasExtension(context.SourcePath(), ".glb") && !Trim(text).starts_with('{')) {
      throw std::runtime_error("this is not a GLB: it does not start with a whole glTF header");
    }
  }
  std::optional<Value> json = context.ParseJson(text, {});
  if (json) CheckReach(*json);
  return json;
}

Model LoadGltf(sdk::Context& context, Value json) {
  CheckStructure(json);
  CheckUnpackedSize(json);
  Model model{std::move(json), {}, {}};
  const BinaryReader reader(context, model.json);
  Visit(model.json, "accessors/*", [&](const Value& accessor, const std::string& place) {
    model.accessors.push_back(reader.ReadAccessor(accessor, place));
  });
  CheckPrimitives(model);
  EmbedImages(model, reader);

  for (size_t index = 0; index < model.accessors.size(); ++index) {
    for (const char* key : {"bufferView", "byteOffset", "sparse"})
      Take(List(model.json, "accessors")[index], key);
  }
  Take(model.json, "buffers");
  Take(model.json, "bufferViews");
  return model;
}

}  // namespace assetc::builders::mesh
