// Applies Couplings to a run of cells. Only kernel sources include this.
#pragma once

#include "keel/mesh/elliptic/couplings.hpp"
#include "keel/mesh/fours.hpp"

namespace keel::mesh {

/// What a kernel is compiled for. Meshes of one level, and constant couplings, need far less code.
enum class Variety { uniform, one_level, levels };

template <int D, Variety variety, bool exact, class T>
struct CellStencil {
  static constexpr int dimensions = D;
  Couplings<T> a;

  template <class Values>
  struct Row {
    Values centre;
    Values image;  ///< A x
    Values diagonal;
  };

  template <class X, class Count>
  KEEL_INLINE auto operator()(View<X> x, int block, const Int3& cell, Count count) const {
    const int at = a.shape.cell(block, cell);
    const RunOf<T, Count> centre = load_run<T>(x, at, count);
    const RunOf<T, Count> mass = mass_of(at, count);
    Row<RunOf<T, Count>> row{centre, mass * centre, mass};
    KEEL_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      KEEL_UNROLL
      for (int side = 0; side < 2; ++side) {
        const RunOf<T, Count> coupling = face_of(block, cell, count, axis, side);
        row.image += coupling * (centre - beyond(x, at, centre, block, cell, count, axis, side));
        row.diagonal += coupling;
      }
    }
    return row;
  }

  template <class Count>
  KEEL_INLINE RunOf<T, Count> diagonal(int block, const Int3& cell, Count count) const {
    RunOf<T, Count> sum = mass_of(a.shape.cell(block, cell), count);
    KEEL_UNROLL
    for (int face = 0; face < 2 * D; ++face) sum += face_of(block, cell, count, face / 2, face % 2);
    return sum;
  }

  template <class Count>
  KEEL_INLINE RunOf<T, Count> mass_of(int at, Count count) const {
    if constexpr (variety == Variety::uniform) return a.uniform[0].mass;
    return a.masses.empty() ? RunOf<T, Count>(0) : load_run<T>(a.masses, at, count);
  }

  template <class Count>
  KEEL_INLINE RunOf<T, Count> face_of(int block, const Int3& cell, Count count, int axis,
                                      int side) const {
    if constexpr (variety == Variety::uniform) return a.uniform[0].face[axis];
    return load_unaligned_run<T>(a.faces, a.shape.face(axis, block, cell, side), count);
  }

  /// Uniform couplings keep their value at the sides of the domain, so x beyond stands in for that.
  template <class Values>
  KEEL_INLINE Values outside(const Values& centre, int axis, int side) const {
    if constexpr (variety == Variety::uniform) return (1 - a.uniform[0].side[axis][side]) * centre;
    return Values(0);
  }

  template <class X, class Count>
  KEEL_INLINE RunOf<T, Count> beyond(View<X> x, int at, const RunOf<T, Count>& centre, int block,
                                     const Int3& cell, Count count, int axis, int side) const {
    const int step = (2 * side - 1) * a.shape.cell_stride(axis);
    if (axis == 0) {
      const int lane = side * (count - 1);
      if constexpr (run_length > 1) {
        if (cell[0] + lane != side * (a.shape.cells()[0] - 1))
          return load_run<T>(x, at + step, count);
      }
      const T edge = beyond_row(x, at + lane, step, block, stepped(cell, 0, lane), side);
      return load_run_shifted<T>(x, at, count, step, edge);
    }
    int place = at + step;
    if (a.is_at_end(cell, axis, side)) {
      const Neighbour neighbour = a.adjacency.across(block, axis, side);
      if (neighbour.relation == Relation::outside) return outside(centre, axis, side);
      if (variety == Variety::levels && neighbour.relation != Relation::same) {
        return generate_run<T>(count, [&](int lane) {
          return a.template beyond_level<exact>(x, neighbour, block, stepped(cell, 0, lane), axis,
                                                side);
        });
      }
      place = a.facing(neighbour, cell, axis, side);
    }
    return load_run<T>(x, place, count);
  }

  template <class X>
  KEEL_INLINE T beyond_row(View<X> x, int at, int step, int block, const Int3& cell,
                           int side) const {
    int place = at + step;
    if (a.is_at_end(cell, 0, side)) {
      const Neighbour neighbour = a.adjacency.across(block, 0, side);
      if (neighbour.relation == Relation::outside) return outside<T>(x[at], 0, side);
      if (variety == Variety::levels && neighbour.relation != Relation::same) {
        return a.template beyond_level<exact>(x, neighbour, block, cell, 0, side);
      }
      place = a.facing(neighbour, cell, 0, side);
    }
    return x[place];
  }
};

/// Calls `use(stencil)` with the leanest stencil that serves.
template <bool exact, class T, class Use>
void with_stencil(const Couplings<T>& a, bool has_levels, const Use& use) {
  with_dimensions(a.shape.dimensions(), [&](auto d) {
    constexpr int D = decltype(d)::value;
    if (a.is_uniform()) return use(CellStencil<D, Variety::uniform, exact, T>{a});
    if (has_levels) return use(CellStencil<D, Variety::levels, exact, T>{a});
    use(CellStencil<D, Variety::one_level, exact, T>{a});
  });
}

}  // namespace keel::mesh
