// Reads the text of a Wavefront OBJ.
#pragma once

#include <assetc/builder.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "builders/mesh/model.h"

namespace assetc::builders::mesh {

using Vec3 = std::array<float, 3>;

inline constexpr uint32_t kNoIndex = UINT32_MAX;

// Counted from 0.
struct Corner {
  uint32_t position = kNoIndex;
  uint32_t uv = kNoIndex;
  uint32_t normal = kNoIndex;
};

struct Face {
  uint32_t corners = 0;
  uint32_t smoothing_group = 0;  // 0 is flat.
};

// The elements that agree in all that one glTF primitive fixes.
struct PartKey {
  std::string_view object;
  std::string_view group;
  std::string_view material;
  Mode mode = Mode::kTriangles;
  bool has_uvs = false;
  bool has_normals = false;
  bool smoothed = false;  // It has no normals, but a smoothing group to make them by.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 sees a 0 in every defaulted <=>.
  auto operator<=>(const PartKey&) const = default;
};

struct Part {
  PartKey key;
  std::vector<Corner> corners{};  // Two for each line segment.
  std::vector<Face> faces{};
};

// Its names are views of the text.
struct Obj {
  std::vector<Vec3> positions;
  std::vector<std::array<float, 4>> colors;  // None, or one for each position.
  std::vector<std::array<float, 2>> uvs;
  std::vector<Vec3> normals;
  std::vector<Part> parts;
};

// Reports the first fault, and then returns nothing. Throws OutOfReach for curves and the like.
std::optional<Obj> ParseObj(sdk::Context& context, std::string_view text);

// A trimmed line without its comment. In "Material #25", as 3ds Max writes names, there is none.
std::string_view WithoutRemark(std::string_view line);

}  // namespace assetc::builders::mesh
