#include "keel/flow/surface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "keel/flow/vectors.hpp"
#include "keel/runtime/error.hpp"
#include "keel/runtime/median_split.hpp"

namespace keel::flow {
namespace {

using namespace vectors;

constexpr Region nowhere{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};

void extend(Region& region, const Real3& point) {
  for (int d = 0; d < 3; ++d) {
    region.lower[d] = std::min(region.lower[d], point[d]);
    region.upper[d] = std::max(region.upper[d], point[d]);
  }
}

bool overlap(const Region& a, const Region& b) {
  for (int d = 0; d < 3; ++d) {
    if (a.lower[d] > b.upper[d] || b.lower[d] > a.upper[d]) return false;
  }
  return true;
}

/// a b - c d, with the exact sign (Kahan's method).
double difference_of_products(double a, double b, double c, double d) {
  const double product = c * d;
  return std::fma(a, b, -product) + std::fma(-c, d, product);
}

/// Where the line through `point` along `axis` meets the triangle. A line through an edge or a
/// corner is taken as shifted by a hair, so that it crosses a closed surface an even number of
/// times.
std::optional<double> line_crossing(const Triangle& triangle, const Real3& point, int axis) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  int sides = 0;
  double weights = 0;
  double rise = 0;
  for (int n = 0; n < 3; ++n) {
    const Real3 a = triangle[(n + 1) % 3] - point;
    const Real3 b = triangle[(n + 2) % 3] - point;
    const double weight = difference_of_products(a[u], b[v], a[v], b[u]);
    const double side = weight != 0 ? weight : a[v] != b[v] ? a[v] - b[v] : b[u] - a[u];
    sides += side > 0 ? 1 : side < 0 ? -1 : 0;
    weights += weight;
    rise += weight * (triangle[n][axis] - triangle[0][axis]);
  }
  if (std::abs(sides) != 3 || weights == 0) return std::nullopt;
  return triangle[0][axis] + rise / weights;
}

/// A point on an edge that belongs to an odd number of triangles.
std::optional<Real3> unmatched_edge(const std::vector<Triangle>& triangles) {
  using Point = std::array<double, 3>;
  std::vector<std::pair<Point, Point>> edges;
  edges.reserve(3 * triangles.size());
  for (const Triangle& triangle : triangles) {
    for (int n = 0; n < 3; ++n) {
      const Point a = std::to_array(triangle[n].values);
      const Point b = std::to_array(triangle[(n + 1) % 3].values);
      if (a != b) edges.emplace_back(std::min(a, b), std::max(a, b));
    }
  }
  std::sort(edges.begin(), edges.end());
  for (std::size_t n = 0; n < edges.size(); n += 2) {
    if (n + 1 == edges.size() || edges[n] != edges[n + 1])
      return Real3{edges[n].first[0], edges[n].first[1], edges[n].first[2]};
  }
  return std::nullopt;
}

}  // namespace

Surface::Surface(std::vector<Triangle> triangles, const std::string& file)
    : triangles_(std::move(triangles)) {
  build(0, static_cast<int>(triangles_.size()));
  size_ = length(nodes_[0].bounds.upper - nodes_[0].bounds.lower);
  check_closed(file);
}

void Surface::build(int first, int count) {
  constexpr int most_in_leaf = 4;
  const std::span<Triangle> own = std::span(triangles_).subspan(first, count);
  Region bounds = nowhere;
  for (const Triangle& triangle : own) {
    for (const Real3& corner : triangle) extend(bounds, corner);
  }
  const std::size_t number = nodes_.size();
  nodes_.push_back({bounds, first, count});
  if (count <= most_in_leaf) return;
  split_at_median(own,
                  [](const Triangle& t, int axis) { return t[0][axis] + t[1][axis] + t[2][axis]; });
  build(first, count / 2);
  nodes_[number].second_child = static_cast<int>(nodes_.size());
  build(first + count / 2, count - count / 2);
}

/// Edges that do not pair up may be mere cracks, from rounding or from a corner that lies on a
/// neighbour's edge. Then the divergence theorem still holds: sum n = 0 and sum x n^T = volume.
void Surface::check_closed(const std::string& file) {
  const Real3 centre = 0.5 * (nodes_[0].bounds.lower + nodes_[0].bounds.upper);
  Real3 total{};
  Array<Real3, 3> moments{};
  double area = 0;
  for (const Triangle& corners : triangles_) {
    const Real3 normal = 0.5 * cross(corners[1] - corners[0], corners[2] - corners[0]);
    const Real3 position =
        (1 / size_) * ((1.0 / 3) * (corners[0] + corners[1] + corners[2]) - centre);
    total = total + normal;
    area += length(normal);
    for (int d = 0; d < 3; ++d) moments[d] = moments[d] + position[d] * normal;
  }
  const double volume = (moments[0][0] + moments[1][1] + moments[2][2]) / 3;
  faces_outwards_ = volume > 0;
  double leak = length(total);
  for (int d = 0; d < 3; ++d) {
    moments[d][d] -= volume;
    leak += length(moments[d]);
  }
  const std::optional<Real3> gap = unmatched_edge(triangles_);
  has_cracks_ = gap.has_value();
  if (gap && !(leak <= 1e-5 * area)) {
    throw Error(Status::bad_input,
                fmt::format("{}: the surface is not closed; one gap is at ({})", file,
                            fmt::join(*gap, ", ")),
                "Fill its holes, or export it as a watertight solid.");
  }
  if (!(std::abs(volume) > 1e-14 * area)) {
    throw Error(Status::bad_input, fmt::format("{}: the surface encloses no volume", file),
                "Give the body a thickness.");
  }
}

template <class Visit>
bool Surface::any_near(const Region& region, const Visit& visit, int node) const {
  const auto& [bounds, first, count, second_child] = nodes_[node];
  if (!overlap(bounds, region)) return false;
  if (second_child == 0) return std::any_of(&triangles_[first], &triangles_[first] + count, visit);
  return any_near(region, visit, node + 1) || any_near(region, visit, second_child);
}

bool Surface::has_odd_crossings(const Real3& point, int axis) const {
  Region ray{point, point};
  ray.upper[axis] = infinity;
  bool is_odd = false;
  any_near(ray, [&](const Triangle& triangle) {
    if (line_crossing(triangle, point, axis).value_or(-infinity) > point[axis]) is_odd = !is_odd;
    return false;
  });
  return is_odd;
}

bool Surface::touches(const Real3& point) const {
  const double margin = 1e-14 * (size_ + length(point));
  const Real3 reach{margin, margin, margin};
  return any_near({point - reach, point + reach}, [&](const Triangle& corners) {
    const Real3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (!(std::abs(dot(normal, point - corners[0])) < margin * length(normal))) return false;
    for (int n = 0; n < 3; ++n) {
      const Real3 inwards = cross(normal, corners[(n + 1) % 3] - corners[n]);
      if (dot(inwards, point - corners[n]) < -margin * length(inwards)) return false;
    }
    return true;
  });
}

bool Surface::encloses(const Real3& point) const {
  if (!overlap(nodes_[0].bounds, {point, point})) return false;
  if (!has_cracks_) return has_odd_crossings(point, 0);
  // Cracks and grid lines both favour round numbers. Three rays from just beside the point vote.
  const Real3 beside = point + 1e-10 * size_ * Real3{0.5377, 0.8339, 0.3188};
  const bool first = has_odd_crossings(beside, 0);
  return first == has_odd_crossings(beside, 1) ? first : has_odd_crossings(beside, 2);
}

bool Surface::may_meet(const Region& region) const {
  const Real3 margin = 1e-9 * size_ * Real3{1, 1, 1};
  const Region wider{region.lower - margin, region.upper + margin};
  const Real3 centre = 0.5 * (wider.lower + wider.upper);
  const Real3 half = wider.upper - centre;
  return any_near(wider, [&](const Triangle& corners) {
    Region bounds = nowhere;
    for (const Real3& corner : corners) extend(bounds, corner);
    const Real3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double reach = dot(half, {std::abs(normal[0]), std::abs(normal[1]), std::abs(normal[2])});
    return overlap(bounds, wider) && std::abs(dot(normal, centre - corners[0])) <= reach;
  });
}

bool Surface::has_cap(int axis, double plane, int direction, double slack) const {
  Region slab = bounds();
  slab.lower[axis] = plane - slack;
  slab.upper[axis] = plane + slack;
  return any_near(slab, [&](const Triangle& corners) {
    for (const Real3& corner : corners) {
      if (std::abs(corner[axis] - plane) > slack) return false;
    }
    const Real3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    return normal[axis] * (faces_outwards_ ? direction : -direction) > 0;
  });
}

std::optional<double> Surface::first_crossing(const Real3& start, int axis, double end) const {
  Region segment{start, start};
  (end > start[axis] ? segment.upper : segment.lower)[axis] = end;
  std::optional<double> nearest;
  any_near(segment, [&](const Triangle& triangle) {
    const double crossing = line_crossing(triangle, start, axis).value_or(infinity);
    const bool is_between = crossing >= segment.lower[axis] && crossing <= segment.upper[axis];
    if (is_between &&
        (!nearest || std::abs(crossing - start[axis]) < std::abs(*nearest - start[axis])))
      nearest = crossing;
    return false;
  });
  return nearest;
}

}  // namespace keel::flow
