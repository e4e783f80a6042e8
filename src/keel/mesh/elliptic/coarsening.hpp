#pragma once

#include "keel/mesh/flat_shape.hpp"
#include "keel/runtime/math.hpp"

namespace keel::mesh {

/// How a block's cells join into those of the next grid: in pairs along some axes. Of an odd
/// number, the last three join, for a lone cell would grow thinner from grid to grid.
struct Coarsening {
  FlatShape fine;
  FlatShape coarse;
  Int3 shift{};  ///< 1 along the axes that are halved.

  KEEL_INLINE int parent(int cell, int axis) const {
    return min(cell >> shift[axis], coarse.cells()[axis] - 1);
  }

  KEEL_INLINE Int3 parent(const Int3& cell) const {
    return {parent(cell[0], 0), parent(cell[1], 1), parent(cell[2], 2)};
  }

  /// The first fine cell of a coarse one, which may be the one past the end.
  KEEL_INLINE int first(int cell, int axis) const {
    return cell == coarse.cells()[axis] ? fine.cells()[axis] : cell << shift[axis];
  }

  KEEL_INLINE Box parts(const Int3& cell) const {
    Box box{};
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      box.lower[d] = cell[d] << shift[d];
      box.size[d] = first(cell[d] + 1, d) - box.lower[d];
    }
    return box;
  }
};

/// Calls `visit(cell)` for each cell of a small box. The usual one is unrolled.
template <int D, class Visit>
KEEL_INLINE void for_each_part(const Box& box, const Visit& visit) {
  if (box.size[0] == 2 && box.size[1] == 2 && box.size[2] == D - 1) {
    KEEL_UNROLL
    for (int child = 0; child < 1 << D; ++child) visit(shifted(box.lower, corner_of(child)));
    return;
  }
  KEEL_NO_UNROLL
  for (int k = 0; k < box.size[2]; ++k) {
    KEEL_NO_UNROLL
    for (int j = 0; j < box.size[1]; ++j) {
      KEEL_NO_UNROLL
      for (int i = 0; i < box.size[0]; ++i) visit(shifted(box.lower, {i, j, k}));
    }
  }
}

}  // namespace keel::mesh
