#include "builders/mesh/optimize.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <numeric>

namespace assetc::builders::mesh {
namespace {

// How the model uses an accessor.
struct Use {
  bool vertices = false;
  bool indices = false;
  bool pinned = false;   // Its elements must stay where they are.
  bool ordered = false;  // Its indices must be drawn in their order.
};

// Accessors that primitives tie together, and which can therefore only be renumbered together.
struct Group {
  std::vector<size_t> vertices;
  std::vector<size_t> indices;
};

class Grouping {
 public:
  explicit Grouping(Model& model) : uses_(model.accessors.size()), leaders_(uses_.size()) {
    std::iota(leaders_.begin(), leaders_.end(), size_t{0});
    ForEachPrimitive(model.json, [&](const Value& primitive) {
      const std::optional<size_t> indices = AsIndex(primitive["indices"]);
      const std::vector<size_t> vertices = VertexAccessors(primitive);
      for (const size_t accessor : vertices) {
        uses_[accessor].vertices = true;
        uses_[accessor].pinned |= !indices;
        leaders_[Leader(accessor)] = Leader(indices.value_or(vertices.front()));
      }
      if (!indices) return;
      uses_[*indices].indices = true;
      uses_[*indices].pinned |= EncodesNgons(primitive);
      uses_[*indices].ordered |= !DrawsTriangles(primitive) || IsBlended(model.json, primitive);
    });
    for (const std::string_view pattern : kOtherAccessorUses) {
      Visit(model.json, pattern,
            [&](const Value& index, const std::string&) { uses_[AsIndex(index).value()].pinned = true; });
    }
    for (Use& use : uses_) use.pinned |= use.vertices && use.indices;
  }

  const Use& UseOf(size_t accessor) const { return uses_[accessor]; }

  std::vector<Group> Groups() {
    std::vector<Group> groups(uses_.size());
    for (size_t accessor = 0; accessor < uses_.size(); ++accessor) {
      if (uses_[accessor].vertices) groups[Leader(accessor)].vertices.push_back(accessor);
      if (uses_[accessor].indices) groups[Leader(accessor)].indices.push_back(accessor);
    }
    std::erase_if(groups, [](const Group& group) { return group.indices.empty(); });
    return groups;
  }

 private:
  size_t Leader(size_t accessor) {
    while (leaders_[accessor] != accessor) accessor = leaders_[accessor] = leaders_[leaders_[accessor]];
    return accessor;
  }

  std::vector<Use> uses_;
  std::vector<size_t> leaders_;
};

void IndexTriangles(Model& model) {
  // Adding the first accessor would move the meshes, but a model with a primitive has one.
  ForEachPrimitive(model.json, [&](Value& primitive) {
    if (!DrawsTriangles(primitive) || !primitive["indices"].IsNull()) return;
    std::vector<uint32_t> indices(model.accessors[VertexAccessors(primitive).front()].Count());
    std::iota(indices.begin(), indices.end(), 0U);
    Set(primitive, "indices", model.AddAccessor(Accessor::FromIndices(indices)));
  });
}

// For each vertex, a number that it shares with those that equal it in every accessor.
std::vector<uint32_t> FindEqualVertices(const Model& model, std::span<const size_t> accessors,
                                        std::span<const uint32_t> indices) {
  // meshoptimizer compares 16 streams at most, so each round takes the result of the last as one of them.
  constexpr size_t kMostStreams = 16;
  const size_t count = model.accessors[accessors.front()].Count();
  std::vector<uint32_t> numbers;
  while (!accessors.empty()) {
    std::vector<meshopt_Stream> streams;
    if (!numbers.empty()) streams.push_back({numbers.data(), sizeof(uint32_t), sizeof(uint32_t)});
    for (; !accessors.empty() && streams.size() < kMostStreams; accessors = accessors.subspan(1)) {
      const Accessor& accessor = model.accessors[accessors.front()];
      streams.push_back({accessor.bytes.data(), accessor.ElementSize(), accessor.ElementSize()});
    }
    std::vector<uint32_t> next(count);
    meshopt_generateVertexRemapMulti(next.data(), indices.data(), indices.size(), count, streams.data(),
                                     streams.size());
    numbers = std::move(next);
  }
  return numbers;
}

// Renumbers the vertices by first use. `joined` gives each old vertex the number that `indices` has for it.
void OrderVertices(Model& model, const Group& group, std::vector<uint32_t> joined,
                   std::span<uint32_t> indices) {
  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<uint32_t> order(joined.size());
  const size_t count =
      meshopt_optimizeVertexFetchRemap(order.data(), indices.data(), indices.size(), order.size());
  for (uint32_t& index : indices) index = order[index];
  for (uint32_t& number : joined) number = number == kUnused ? kUnused : order[number];
  for (const size_t index : group.vertices) {
    Accessor& accessor = model.accessors[index];
    std::string bytes(count * accessor.ElementSize(), '\0');
    meshopt_remapVertexBuffer(bytes.data(), accessor.bytes.data(), joined.size(), accessor.ElementSize(),
                              joined.data());
    accessor.bytes = std::move(bytes);
  }
}

void OptimizeGroup(Model& model, const Group& group, const Grouping& grouping) {
  const auto pinned = [&](size_t accessor) { return grouping.UseOf(accessor).pinned; };
  if (std::ranges::any_of(group.indices, pinned)) return;
  const size_t count = model.accessors[group.vertices.front()].Count();
  const bool movable = std::ranges::none_of(group.vertices, [&](size_t accessor) {
    return pinned(accessor) || model.accessors[accessor].Count() != count;
  });

  std::vector<uint32_t> indices;
  for (const size_t accessor : group.indices) {
    const std::vector<uint32_t> list = model.accessors[accessor].Indices();
    indices.insert(indices.end(), list.begin(), list.end());
  }
  PadToTriangles(indices);
  const auto for_each_list = [&](const auto& visit) {
    std::span<uint32_t> rest = indices;
    for (const size_t accessor : group.indices) {
      const std::span<uint32_t> list = rest.first(model.accessors[accessor].Count());
      rest = rest.subspan(list.size());
      visit(accessor, list);
    }
  };

  std::vector<uint32_t> joined;
  if (movable) {
    joined = FindEqualVertices(model, group.vertices, indices);
    for (uint32_t& index : indices) index = joined[index];
  }
  for_each_list([&](size_t accessor, std::span<uint32_t> list) {
    if (!grouping.UseOf(accessor).ordered) OrderTriangles(list);
  });
  if (movable) OrderVertices(model, group, std::move(joined), indices);
  for_each_list([&](size_t accessor, std::span<uint32_t> list) {
    model.accessors[accessor] = Accessor::FromIndices(list);
  });
}

}  // namespace

void OrderTriangles(std::span<uint32_t> indices) {
  // The cost grows with the vertices too, and a list may use few of those that it shares with others.
  const auto [first, last] = std::ranges::minmax(indices);
  for (uint32_t& index : indices) index -= first;
  meshopt_optimizeVertexCache(indices.data(), indices.data(), indices.size(), size_t{last - first} + 1);
  for (uint32_t& index : indices) index += first;
}

void Optimize(sdk::JobContext& context, Model& model) {
  IndexTriangles(model);
  Grouping grouping(model);
  const std::vector<Group> groups = grouping.Groups();
  context.ParallelFor(groups.size(), [&](size_t index) {
    if (!context.Cancelled()) OptimizeGroup(model, groups[index], grouping);
  });
}

}  // namespace assetc::builders::mesh
