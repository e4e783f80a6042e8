#pragma once

#include "keel/runtime/array.hpp"

namespace keel::mesh {

KEEL_INLINE constexpr Int3 shifted(const Int3& cell, const Int3& by) {
  return {cell[0] + by[0], cell[1] + by[1], cell[2] + by[2]};
}

KEEL_INLINE constexpr Int3 negated(const Int3& cell) { return {-cell[0], -cell[1], -cell[2]}; }
KEEL_INLINE constexpr Int3 doubled(const Int3& cell) { return shifted(cell, cell); }

/// Rounded up, so that an unused axis keeps its one cell.
KEEL_INLINE constexpr Int3 halved(const Int3& size) {
  return {(size[0] + 1) / 2, (size[1] + 1) / 2, (size[2] + 1) / 2};
}

/// `cell[axis]`, without the run-time indexing that would push `cell` out of a GPU's registers.
template <class T>
KEEL_INLINE constexpr T along(const Array<T, 3>& cell, int axis) {
  return axis == 0 ? cell[0] : axis == 1 ? cell[1] : cell[2];
}

KEEL_INLINE constexpr Int3 replaced(const Int3& cell, int axis, int value) {
  return {axis == 0 ? value : cell[0], axis == 1 ? value : cell[1], axis == 2 ? value : cell[2]};
}

KEEL_INLINE constexpr Index volume_of(const Int3& size) {
  return Index{size[0]} * size[1] * size[2];
}

/// A range of cells, in the coordinates of one block. Ghost cells lie below 0 and past the end.
struct Box {
  Int3 lower;
  Int3 size;

  KEEL_INLINE constexpr Index volume() const { return volume_of(size); }

  /// With `depth` more layers on both sides of the first `dimensions` axes.
  KEEL_INLINE constexpr Box grown(int depth, int dimensions) const {
    Box box = *this;
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      box.lower[d] -= d < dimensions ? depth : 0;
      box.size[d] += d < dimensions ? 2 * depth : 0;
    }
    return box;
  }
};

/// Calls `visit(cell)` on the host for each cell, x fastest.
template <class Visit>
void for_each_cell(const Box& box, const Visit& visit) {
  for (int k = 0; k < box.size[2]; ++k) {
    for (int j = 0; j < box.size[1]; ++j) {
      for (int i = 0; i < box.size[0]; ++i) visit(shifted(box.lower, {i, j, k}));
    }
  }
}

}  // namespace keel::mesh
