// The symmetric operator (A x)_i = mass_i x_i + sum over faces of coupling (x_i - x_beyond) on the
// leaves of a mesh. Beyond a side of the domain x is 0, so a coupling of 0 there closes the side.
#pragma once

#include "keel/mesh/adjacency.hpp"

namespace keel::mesh {

/// The couplings of a mesh of one level, where they are the same everywhere.
template <class T>
struct UniformCouplings {
  Array<T, 3> face;
  T mass;
  Array<Array<T, 2>, 3> side;  ///< What multiplies `face` at each side of the domain.
};

template <class T>
struct Couplings {
  AdjacencyView adjacency;
  FlatShape shape;
  View<const T> faces;                      ///< A face that borders finer ones holds their sum.
  View<const T> masses;                     ///< May be empty.
  View<const UniformCouplings<T>> uniform;  ///< If it holds a value, the arrays are not read.

  KEEL_INLINE bool is_uniform() const { return !uniform.empty(); }

  KEEL_INLINE bool is_at_end(const Int3& cell, int axis, int side) const {
    return along(cell, axis) == side * (along(shape.cells(), axis) - 1);
  }

  KEEL_INLINE T face(int block, const Int3& cell, int axis, int side) const {
    if (!is_uniform()) return faces[shape.face(axis, block, cell, side)];
    const bool is_outer = is_at_end(cell, axis, side) &&
                          adjacency.across(block, axis, side).relation == Relation::outside;
    return uniform[0].face[axis] * (is_outer ? uniform[0].side[axis][side] : T{1});
  }

  KEEL_INLINE T mass(int block, const Int3& cell) const {
    if (is_uniform()) return uniform[0].mass;
    return masses.empty() ? T{0} : masses[shape.cell(block, cell)];
  }

  /// The value that a cell is coupled to across one of its faces.
  /// Between levels, all fine faces of one coarse face see the same difference: that between the
  /// coarse cell and the mean of the fine ones. This keeps A symmetric, and exact for linear x.
  /// A preconditioner, which is not `exact`, couples each fine cell to the coarse one alone.
  template <bool exact, class X>
  KEEL_INLINE T beyond(View<X> x, int block, const Int3& cell, int axis, int side) const {
    if (!is_at_end(cell, axis, side)) {
      return x[shape.cell(block, cell) + (2 * side - 1) * shape.cell_stride(axis)];
    }
    const Neighbour neighbour = adjacency.across(block, axis, side);
    if (neighbour.relation == Relation::same) return x[facing(neighbour, cell, axis, side)];
    if (neighbour.relation == Relation::outside) return 0;
    return beyond_level<exact>(x, neighbour, block, cell, axis, side);
  }

  /// The place of the cell that a neighbour of the same level has next to `cell`.
  KEEL_INLINE int facing(const Neighbour& neighbour, const Int3& cell, int axis, int side) const {
    const int last = along(shape.cells(), axis) - 1;
    return shape.cell(neighbour.slot, replaced(cell, axis, (1 - side) * last));
  }

  template <bool exact, class X>
  KEEL_INLINE T beyond_level(View<X> x, const Neighbour& neighbour, int block, const Int3& cell,
                             int axis, int side) const {
    T total = 0;
    T weighted = 0;
    const auto add = [&](int slot, const Int3& fine, int fine_side) {
      const T coupling = faces[shape.face(axis, slot, fine, fine_side)];
      total += coupling;
      weighted += coupling * x[shape.cell(slot, fine)];
    };
    if (neighbour.relation == Relation::finer) {
      adjacency.for_each_finer_cell(shape.cells(), block, cell, axis, side,
                                    [&](int slot, const Int3& fine) { add(slot, fine, 1 - side); });
      return total > 0 ? weighted / total : T{0};
    }
    const T coarse = x[shape.cell(neighbour.slot,
                                  adjacency.coarser_cell(shape.cells(), block, cell, axis, side))];
    if constexpr (!exact) return coarse;
    const Int3 first =
        replaced({cell[0] & ~1, cell[1] & ~1, cell[2] & ~1}, axis, along(cell, axis));
    KEEL_NO_UNROLL
    for (int child = 0; child < 1 << shape.dimensions(); ++child) {
      if ((child >> axis & 1) == 0) add(block, shifted(first, corner_of(child)), side);
    }
    return total > 0 ? coarse + (x[shape.cell(block, cell)] - weighted / total) : T{0};
  }
};

}  // namespace keel::mesh
