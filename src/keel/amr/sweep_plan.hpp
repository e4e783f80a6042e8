// How a tile lies in a team's scratch memory while its fluxes are taken, one axis at a time.
// The swept axis is either the fastest or the slowest in scratch, so that a cell's neighbour is
// always one fixed step away and the physics runs over a flat array, whatever the dimension.
#pragma once

#include "keel/mesh/links.hpp"
#include "keel/mesh/tiling.hpp"

namespace keel::amr {

/// How many components are in scratch at once, for a law with this many coupled ones.
KEEL_INLINE constexpr int group_width(int coupled) { return coupled > 0 ? coupled : 5; }

/// Odd, so that neighbouring threads of a GPU use different banks.
KEEL_INLINE constexpr int interleaved_width(int width) { return width | 1; }

struct Sweep {
  mesh::Extent padded;            ///< The tile and its halo along the axis.
  mesh::Extent in_scratch_order;  ///< The same, with y and z swapped if the axis is y.
  Int3 cell_stride;               ///< Of the padded tile.
  Int3 face_stride;  ///< Of the face values, which reach one cell past the tile on each side.
  int step;          ///< From a cell to the next along the axis, in either array.
  int face_values;
  Divisor face_row;
  int skipped_per_row;  ///< Halo cells that need no face values.
};

/// Sizes and offsets in a team's scratch, in doubles.
struct ScratchLayout {
  int cell_room = 0;  ///< Per component, as are the next two.
  int face_room = 0;
  int sum_room = 0;
  int lower_at = 0;
  int upper_at = 0;
  int sums_at = 0;
  int weights_at = 0;
  int weights_per_axis = 0;
  int densities_at = 0;
  int marks_at = 0;
  int zones_at = 0;
  int end = 0;
};

inline constexpr int zone_room = 9 * sizeof(mesh::Zone) / sizeof(double);

struct SweepNeeds {
  Int3 block_size;
  int dimensions;
  int depth;
  int group_width;
  int scalar_weights;  ///< On each face: none, a mass flux, or one for each side.
  bool has_marks;

  friend bool operator==(const SweepNeeds&, const SweepNeeds&) = default;
};

/// For updating whole blocks.
struct VolumePlan {
  /// The tiles that fit in scratch and waste the least.
  static const VolumePlan& best(const SweepNeeds& needs);

  mesh::Tiling tiling;
  mesh::Extent extent;
  Array<Sweep, 3> sweeps{};
  ScratchLayout scratch;
};

/// For the fluxes on one face of a block: tiles with no thickness, one kind for each axis.
struct FacePlan {
  explicit FacePlan(const SweepNeeds& needs);

  Array<mesh::Tiling, 3> tilings;
  Array<mesh::Extent, 3> coarse_extents;
  Array<Sweep, 3> sweeps{};
  Divisor tiles_per_face;
  ScratchLayout scratch;
};

}  // namespace keel::amr
