#pragma once

#include "keel/mesh/geometry.hpp"
#include "keel/mesh/tiling.hpp"

namespace keel::amr {

/// A reason to refine. A block is split if the measure exceeds `refine_above` in some cell, and may
/// be merged if it is below `coarsen_below` in all.
struct Criterion {
  enum class Measure {
    value,
    interface,  ///< The value; but a block is split only if some cell is also below
                ///< `coarsen_below`.
    first_derivative,
    second_derivative,
    relative_gradient,
    shear,  ///< Of the component along y and of the next one along x.
  };

  Measure measure;
  int component = 0;
  int components = 1;  ///< How many the measure looks at.
  bool is_primitive = false;
  int margin = 0;  ///< The layers of ghost cells in which the measure is taken too.
  double refine_above;
  double coarsen_below;
  int max_level = mesh::deepest_level;  ///< Only blocks below this level are split.

  KEEL_INLINE bool is_pointwise() const { return measure <= Measure::interface; }
  int depth() const { return margin + (is_pointwise() ? 0 : 1); }

  mesh::Tiling tiling(const mesh::Geometry& geometry) const {
    const int dimensions = geometry.dimensions;
    constexpr Array<Int3, 3> largest{{{1024, 1, 1}, {40, 24, 1}, {20, 20, 6}}};
    return {geometry.interior().grown(margin,
                                      measure == Measure::shear ? min(dimensions, 2) : dimensions),
            largest[dimensions - 1]};
  }
};

/// What the cells of one tile say; the bits of a byte.
enum Evidence : unsigned char { some_above = 1, some_below = 2, some_not_below = 4 };

}  // namespace keel::amr
