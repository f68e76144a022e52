#include "builders/mesh/polygon.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "builders/common/out_of_reach.h"

namespace assetc::builders::mesh {
namespace {

constexpr size_t kMostConcaveCorners = 2048;  // Clipping ears can take cubic time.

// A polygon seen along the axis that shows most of it, and from the side where it winds counter-clockwise.
class Outline {
 public:
  Outline(std::span<const Corner> polygon, std::span<const Vec3> positions)
      : polygon_(polygon), positions_(positions) {
    const Direction normal = PolygonNormal(polygon, positions);
    const auto* largest = std::ranges::max_element(normal, {}, [](double part) { return std::abs(part); });
    const auto axis = static_cast<size_t>(largest - normal.data());
    x_ = (axis + 1) % 3;
    y_ = (axis + 2) % 3;
    if (*largest < 0) std::swap(x_, y_);
  }

  // Positive if the three corners turn left.
  double Turn(size_t a, size_t b, size_t c) const {
    const auto along = [&](size_t corner, size_t axis) { return double{At(corner)[axis]} - At(a)[axis]; };
    return along(b, x_) * along(c, y_) - along(b, y_) * along(c, x_);
  }

  bool Covers(size_t a, size_t b, size_t c, size_t corner) const {
    // An outline that goes round a hole passes some places twice.
    if (At(corner) == At(a) || At(corner) == At(b) || At(corner) == At(c)) return false;
    return Turn(a, b, corner) >= 0 && Turn(b, c, corner) >= 0 && Turn(c, a, corner) >= 0;
  }

 private:
  const Vec3& At(size_t corner) const { return positions_[polygon_[corner].position]; }

  std::span<const Corner> polygon_;
  std::span<const Vec3> positions_;
  size_t x_;
  size_t y_;
};

void ClipEars(std::span<const uint32_t> polygon, const Outline& outline, std::vector<uint32_t>& out) {
  if (polygon.size() > kMostConcaveCorners) {
    throw OutOfReach(
        fmt::format("a concave face has more than the limit of {} corners", kMostConcaveCorners));
  }
  std::vector<size_t> left(polygon.size());
  std::iota(left.begin(), left.end(), size_t{0});
  for (size_t at = 0, misses = 0; left.size() >= 3; at %= left.size()) {
    const size_t a = left[(at + left.size() - 1) % left.size()];
    const size_t b = left[at];
    const size_t c = left[(at + 1) % left.size()];
    const bool is_ear = outline.Turn(a, b, c) > 0 && std::ranges::none_of(left, [&](size_t other) {
                          return outline.Covers(a, b, c, other);
                        });
    // An outline that crosses itself runs out of ears, and then any corner has to do.
    if (!is_ear && ++misses <= left.size()) {
      ++at;
      continue;
    }
    out.insert(out.end(), {polygon[a], polygon[b], polygon[c]});
    left.erase(left.begin() + static_cast<std::ptrdiff_t>(at));
    misses = 0;
  }
}

}  // namespace

Direction PolygonNormal(std::span<const Corner> polygon, std::span<const Vec3> positions) {
  Direction normal{};  // By Newell's method.
  const Vec3* from = &positions[polygon.back().position];
  for (const Corner& corner : polygon) {
    const Vec3& to = positions[corner.position];
    const auto area = [&](size_t x, size_t y) {
      return (double{(*from)[x]} - to[x]) * (double{(*from)[y]} + to[y]);
    };
    normal = {normal[0] + area(1, 2), normal[1] + area(2, 0), normal[2] + area(0, 1)};
    from = &to;
  }
  return normal;
}

void Triangulate(std::span<const Corner> polygon, std::span<const Vec3> positions,
                 std::span<const uint32_t> numbers, std::vector<uint32_t>& out) {
  const size_t count = polygon.size();
  if (count > 3) {
    const Outline outline(polygon, positions);
    // A fan covers it if none of the fan's triangles is turned over.
    for (size_t corner = 2; corner < count; ++corner) {
      if (outline.Turn(0, corner - 1, corner) < 0) return ClipEars(numbers, outline, out);
    }
  }
  for (size_t corner = 2; corner < count; ++corner) {
    for (const size_t index : {size_t{0}, corner - 1, corner}) out.push_back(numbers[index]);
  }
}

}  // namespace assetc::builders::mesh
