// The six kinds of element, with nodes and sides in the order of Exodus II.
#pragma once

#include <string>
#include <vector>

#include "keel/runtime/array.hpp"
#include "keel/wind/tensor.hpp"

namespace keel::wind {

enum class Shape { hexahedron, tetrahedron, wedge, pyramid, quadrilateral, triangle };

inline constexpr int most_corners = 8;

/// A value for each corner of an element, and zero beyond.
template <class T>
using PerCorner = Array<T, most_corners>;

struct ShapeFacts {
  /// An edge seen from one end. In 3-D the side `left` runs through it in that direction, and
  /// `right` against it. In 2-D, `left` is the edge itself if it runs that way, and otherwise -1.
  struct Edge {
    int to;
    int left;
    int right;
  };

  std::string name;
  int dimensions;
  int corners;
  std::vector<std::vector<int>> sides;   ///< Outward by the right-hand rule.
  std::vector<std::vector<Edge>> edges;  ///< From each corner.
};

const ShapeFacts& facts_of(Shape shape);

inline int corners_in(Shape shape) {
  return Array<int, 6>{{8, 4, 6, 5, 4, 3}}[static_cast<int>(shape)];
}

KEEL_INLINE bool is_flat(Shape shape) { return shape >= Shape::quadrilateral; }

/// The shape functions, at local coordinates from 0 to 1. None is negative inside the element.
KEEL_INLINE PerCorner<double> shape_weights(Shape shape, const Vec3& at) {
  const double z = is_flat(shape) ? 0 : at.z;
  const double a = (1 - at.x) * (1 - at.y);
  const double b = at.x * (1 - at.y);
  const double c = at.x * at.y;
  const double d = (1 - at.x) * at.y;
  const double rest = 1 - at.x - at.y;
  const double low = 1 - z;
  if (shape == Shape::pyramid) return {{a * low, b * low, c * low, d * low, z}};
  if (shape == Shape::wedge)
    return {{rest * low, at.x * low, at.y * low, rest * z, at.x * z, at.y * z}};
  if (shape == Shape::tetrahedron || shape == Shape::triangle) return {{rest - z, at.x, at.y, z}};
  return {{a * low, b * low, c * low, d * low, a * z, b * z, c * z, d * z}};
}

/// Finds the shape functions at a position by Newton's method. False if it is outside the element.
KEEL_INLINE bool weights_at(Shape shape, const PerCorner<Vec3>& corners, const Vec3& position,
                            PerCorner<double>& weights) {
  constexpr int most_steps = 20;
  constexpr double slack = 1e-6;  // Meshes in single precision have seams that wide.
  const auto mapped = [&](const Vec3& local) {
    const PerCorner<double> w = shape_weights(shape, local);
    Vec3 sum{};
    KEEL_UNROLL
    for (int c = 1; c < most_corners; ++c) sum += w[c] * (corners[c] - corners[0]);
    return sum;
  };
  Vec3 at{0.3, 0.3, 0.3};
  for (int step = 0; step < most_steps; ++step) {
    // The map is linear along each axis, so these differences are its derivatives.
    const Vec3 here = mapped(at);
    const Vec3 a = mapped(at + Vec3{1, 0, 0}) - here;
    const Vec3 b = mapped(at + Vec3{0, 1, 0}) - here;
    const Vec3 c = is_flat(shape) ? Vec3{0, 0, 1} : mapped(at + Vec3{0, 0, 1}) - here;
    const double volume = dot(a, cross(b, c));
    if (volume == 0) return false;
    const Vec3 miss = position - corners[0] - here;
    Vec3 change = (1 / volume) * dot(Mat3{cross(b, c), cross(c, a), cross(a, b)}, miss);
    if (is_flat(shape)) change.z = 0;
    at += change;
    if (!(dot(change, change) < 1e-16)) continue;
    weights = shape_weights(shape, at);
    bool inside = true;
    for (const double weight : weights) inside = inside && weight >= -slack;
    return inside;
  }
  return false;
}

}  // namespace keel::wind
