#include "keel/flow/cut_cell.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "keel/flow/vectors.hpp"

namespace keel::flow {
namespace {

using namespace vectors;

Real3 position_of(int corner) {
  return {(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2 & 1) - 0.5};
}

struct Polygon {
  Array<Real3, 12> points;
  int count = 0;

  void add(const Real3& point) { points[count++] = point; }
};

/// Builds the closed surface of the fluid from the faces' polygons and the wall's loops, and sums
/// the tetrahedra between that surface and one point.
class Cutter {
 public:
  explicit Cutter(const CellCorners& corners) : corners_(corners) {
    // From a fluid corner, so that a tiny volume is not a difference of large ones.
    apex_ = position_of(
        static_cast<int>(std::find(corners.is_solid.begin(), corners.is_solid.end(), false) -
                         corners.is_solid.begin()));
    std::fill(next_edge_.begin(), next_edge_.end(), -1);
  }

  CutCell cut() {
    CutCell cell{.kind = CellKind::cut};
    for (int axis = 0; axis < 3; ++axis) {
      cell.faces[axis] = {cut_face(axis, 0), cut_face(axis, 1)};
      cell.wall_area[axis] = cell.faces[axis][0].aperture - cell.faces[axis][1].aperture;
    }
    Real3 wall_moment{};
    for (int edge = 0; edge < next_edge_.size(); ++edge) {
      const Polygon loop = take_loop(edge);
      Real3 middle{};
      for (int n = 0; n < loop.count; ++n) middle = middle + (1.0 / loop.count) * loop.points[n];
      for (int n = 0; n < loop.count; ++n) {
        const Real3& a = loop.points[n];
        const Real3& b = loop.points[(n + 1) % loop.count];
        const Real3 area = 0.5 * cross(a - middle, b - middle);
        const Real3 centroid = (1.0 / 3) * (middle + a + b);
        add_cone(area, centroid);
        cell.wall_size += length(area);
        wall_moment = wall_moment + length(area) * centroid;
      }
    }
    cell.volume_fraction = std::clamp(volume_, std::numeric_limits<double>::min(), 1.0);
    cell.centroid = apex_ + (1 / cell.volume_fraction) * moment_;
    for (double& coordinate : cell.centroid) coordinate = std::clamp(coordinate, -0.5, 0.5);
    cell.wall_centroid = cell.wall_size > 0 ? (1 / cell.wall_size) * wall_moment : cell.centroid;
    return cell;
  }

 private:
  /// Edges are numbered 8 axis + lower corner.
  static int edge_between(int a, int b) {
    return 8 * std::countr_zero(static_cast<unsigned>(a ^ b)) + (a & b);
  }

  Real3 crossing_on(int edge) const {
    Real3 point = position_of(edge % 8);
    point[edge / 8] += corners_.crossings[edge / 8][edge % 8];
    return point;
  }

  /// Both cells of a face walk it the same way, so that they get the same bits.
  CutFace cut_face(int axis, int side) {
    const int u = 1 << (axis + 1) % 3;
    const int v = 1 << (axis + 2) % 3;
    const int first = side << axis;
    const Array<int, 4> walk{first, first + u, first + u + v, first + v};
    Polygon polygon;
    for (int n = 0; n < 4; ++n) {
      const int from = walk[n];
      const int to = walk[(n + 1) % 4];
      if (!corners_.is_solid[from]) polygon.add(position_of(from));
      if (corners_.is_solid[from] == corners_.is_solid[to]) continue;
      polygon.add(crossing_on(edge_between(from, to)));
      if (corners_.is_solid[from]) continue;
      int last_solid = n + 1;
      while (corners_.is_solid[walk[(last_solid + 1) % 4]]) ++last_solid;
      const int leaving = edge_between(from, to);
      const int returning = edge_between(walk[last_solid % 4], walk[(last_solid + 1) % 4]);
      // The wall runs against the face's own rim, which is anticlockwise on an upper face.
      (side == 1 ? next_edge_[returning] : next_edge_[leaving]) = side == 1 ? leaving : returning;
    }
    const CutFace face = measure(polygon, axis, side);
    Real3 area{};
    area[axis] = side == 1 ? face.aperture : -face.aperture;
    add_cone(area, face.centroid);
    return face;
  }

  static CutFace measure(const Polygon& polygon, int axis, int side) {
    CutFace face{.aperture = 0};
    Real3 moment{};
    for (int n = 2; n < polygon.count; ++n) {
      const Real3 a = polygon.points[n - 1] - polygon.points[0];
      const Real3 b = polygon.points[n] - polygon.points[0];
      const double area = cross(a, b)[axis] / 2;
      face.aperture += area;
      moment = moment + area / 3 * (a + b);
    }
    face.aperture = std::clamp(face.aperture, 0.0, 1.0);
    if (face.aperture > 0 && face.aperture < 1)
      face.centroid = polygon.points[0] + (1 / face.aperture) * moment;
    face.centroid[axis] = side - 0.5;
    return face;
  }

  Polygon take_loop(int edge) {
    Polygon loop;
    for (; next_edge_[edge] >= 0; edge = std::exchange(next_edge_[edge], -1))
      loop.add(crossing_on(edge));
    return loop;
  }

  /// The cone from the apex to a flat piece of the surface, whose area points out of the fluid.
  void add_cone(const Real3& area, const Real3& centroid) {
    const double volume = dot(area, centroid - apex_) / 3;
    volume_ += volume;
    moment_ = moment_ + 0.75 * volume * (centroid - apex_);
  }

  const CellCorners& corners_;
  Real3 apex_;
  Array<int, 24> next_edge_;
  double volume_ = 0;
  Real3 moment_{};
};

}  // namespace

CutCell uniform_cell(CellKind kind) {
  const double share = kind == CellKind::fluid ? 1 : 0;
  CutCell cell{.kind = kind, .volume_fraction = share};
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      cell.faces[axis][side].aperture = share;
      cell.faces[axis][side].centroid[axis] = side - 0.5;
    }
  }
  return cell;
}

CutCell cut_cell(const CellCorners& corners) {
  const auto solids = std::count(corners.is_solid.begin(), corners.is_solid.end(), true);
  if (solids == 0 || solids == 8)
    return uniform_cell(solids == 0 ? CellKind::fluid : CellKind::solid);
  const CutCell cell = Cutter(corners).cut();
  const bool is_only_touched =
      std::all_of(cell.faces.begin(), cell.faces.end(),
                  [](const auto& pair) { return pair[0].aperture == 1 && pair[1].aperture == 1; });
  return is_only_touched ? uniform_cell(CellKind::fluid) : cell;
}

}  // namespace keel::flow
