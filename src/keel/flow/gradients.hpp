// Gradients of cell values, in differences per cell width.
#pragma once

#include "keel/flow/grid.hpp"
#include "keel/flow/vectors.hpp"

namespace keel::flow {

/// A least-squares fit to the neighbours that share fluid with a cell near the wall.
struct WallFit {
  Real3 slope{};
  double least;  ///< Of the cell and those neighbours.
  double most;

  /// `neighbour(axis, side)` gives their values.
  template <class Neighbour>
  KEEL_INLINE WallFit(const WallCell& cell, int dimensions, double centre,
                      const Neighbour& neighbour)
      : least(centre), most(centre) {
    KEEL_NO_UNROLL
    for (int number = 0; number < 2 * dimensions; ++number) {
      const WallCell::Face& face = cell.faces[number / 2][number % 2];
      if (face.aperture == 0) continue;
      const double value = neighbour(number / 2, number % 2);
      KEEL_UNROLL
      for (int d = 0; d < 3; ++d) slope[d] += face.gradient[d] * (value - centre);
      least = min(least, value);
      most = max(most, value);
    }
  }
};

/// The share of `change` that keeps `centre + change` within bounds. Without some slack, rounding
/// would decide between all and nothing where a field is constant along one axis.
KEEL_INLINE double allowed_share(double centre, double change, double least, double most) {
  constexpr double slack = 1e-6;
  const double room =
      max(change > 0 ? most - centre : centre - least, 0.0) + slack * (most - least);
  return abs(change) > room ? room / abs(change) : 1;
}

/// The state in and around the blocks, with the conditions at the sides.
struct StateView {
  GridView grid;
  SidesView sides;
  mesh::HaloView values;
  double progress;  ///< Of the step that `sides` were evaluated for.

  KEEL_INLINE double neighbour(int block, const Int3& cell, int component, int axis,
                               int side) const {
    if (!grid.is_at_end(cell, axis, side)) {
      const Cells own{values.storage.blocks, grid.shape};
      return own(block, mesh::stepped(cell, axis, 2 * side - 1))[component];
    }
    const double value = values.cursor(block, mesh::stepped(cell, axis, 2 * side - 1))[component];
    const bool is_given = component < grid.fields.advected &&
                          sides.conditions[axis][side].gives(component) &&
                          grid.is_on_side(block, cell, axis, side);
    return is_given ? 2 * sides.value(block, axis, side, cell, component, progress) - value : value;
  }

  KEEL_INLINE Real3 slope(int block, const Int3& cell, int component) const {
    const auto beside = [&](int axis, int side) {
      return neighbour(block, cell, component, axis, side);
    };
    const int id = grid.walls.id(block, cell);
    if (id >= 0) {
      return WallFit(grid.walls.cells[id], grid.dimensions(), values.cursor(block, cell)[component],
                     beside)
          .slope;
    }
    Real3 central{};
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (d < grid.dimensions() && id != WallsView::solid)
        central[d] = (beside(d, 1) - beside(d, 0)) / 2;
    }
    return central;
  }

  /// Row i holds the derivatives of velocity component i.
  KEEL_INLINE Array<Real3, 3> velocity_gradient(int block, const Int3& cell) const {
    const Real3 width = grid.widths(block);
    const Real3 per_width{reciprocal(width[0]), reciprocal(width[1]), reciprocal(width[2])};
    Array<Real3, 3> gradient{};
    KEEL_UNROLL
    for (int i = 0; i < 3; ++i) {
      if (i >= grid.dimensions()) continue;
      const Real3 row = slope(block, cell, i);
      gradient[i] = {row[0] * per_width[0], row[1] * per_width[1], row[2] * per_width[2]};
    }
    return gradient;
  }
};

inline StateView state_view(Grid& grid, double progress) {
  return {grid.view(), grid.sides().view(), grid.state().around(), progress};
}

}  // namespace keel::flow
