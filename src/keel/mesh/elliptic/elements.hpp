// Bilinear or trilinear finite elements for -div(sigma grad p), on whole cells and on cut ones.
#pragma once

#include "keel/mesh/flat_shape.hpp"
#include "keel/runtime/math.hpp"

namespace keel::mesh {

/// The shape function of a corner, at a point given in cell widths from the centre.
template <int D>
KEEL_INLINE double shape_function(int corner, const Real3& point, int without_axis = -1) {
  double value = 1;
  KEEL_UNROLL
  for (int d = 0; d < D; ++d) {
    if (d != without_axis) value *= (corner >> d & 1) != 0 ? 0.5 + point[d] : 0.5 - point[d];
  }
  return value;
}

/// Its derivative along `axis`, times the cell's width.
template <int D>
KEEL_INLINE double shape_slope(int corner, const Real3& point, int axis) {
  return ((corner >> axis & 1) != 0 ? 1 : -1) * shape_function<D>(corner, point, axis);
}

/// The fluid in a cut cell.
struct PartialCell {
  double weight;  ///< What a whole cell's would be, times the fluid's share of the volume.
  Real3 centroid;
};

/// The mean of grad N_a . grad N_b over a cell's fluid. `metric` is 1 / width^2 along each axis.
/// The fluid counts as a whole cell's box around its centroid. That is exact for linear p, and
/// keeps a sliver stiff against the twisted modes, which no smoother would otherwise reach.
template <int D>
KEEL_INLINE double element_entry(int a, int b, const Real3& centroid, const Real3& metric) {
  Real3 product{1, 1, 1};
  KEEL_UNROLL
  for (int d = 0; d < D; ++d) {
    const double sign_a = (a >> d & 1) != 0 ? 1 : -1;
    const double sign_b = (b >> d & 1) != 0 ? 1 : -1;

    product[d] = (0.5 + sign_a * centroid[d]) * (0.5 + sign_b * centroid[d]) + sign_a * sign_b / 12;
  }
  double entry = 0;
  KEEL_UNROLL
  for (int d = 0; d < D; ++d) {
    const double sign = ((a ^ b) >> d & 1) != 0 ? -1 : 1;
    entry += sign * metric[d] * product[(d + 1) % 3] * product[(d + 2) % 3];
  }
  return entry;
}

}  // namespace keel::mesh
