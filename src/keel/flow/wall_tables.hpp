// What kernels know of the body. All cut cells are on the finest level, and lengths are in its
// cells. A block that the wall touches has a *patch*, which numbers its cells and those around it.
#pragma once

#include "keel/mesh/flat_shape.hpp"
#include "keel/runtime/view.hpp"

namespace keel::flow {

/// A cut cell, or a whole one next to it.
struct WallCell {
  struct Face {
    double aperture;
    Real3 reach;     ///< From the cell's centroid to the face's.
    Real3 gradient;  ///< The least-squares weights of the difference to the neighbour.
  };

  double volume;
  Real3 centroid;
  Array<Array<Face, 2>, 3> faces;
  Real3 wall_area;  ///< Points into the solid.
  Real3 wall_centroid;
  double wall_coupling;  ///< The wall's area over its distance from the centroid.
  int cut_number;        ///< Among this rank's cut cells, or -1.
};

struct PatchCell {
  int patch;
  Int3 cell;
  int id;
};

/// A small cell and the neighbours that it is merged with. Patches that it touches each list it.
struct Neighbourhood {
  int patch;
  int first_member;
  int members;
};

struct Member {
  Int3 cell;
  int id;
  double weight;  ///< In the neighbourhood's mean.
  Real3 reach;    ///< From the neighbourhood's centroid to this cell's.
};

/// A cell that belongs to neighbourhoods.
struct Recipient {
  int patch;
  Int3 cell;
  double kept;  ///< The weight of its own value.
  int first_share;
  int shares;
};

struct Share {
  int neighbourhood;
  int member;
  double weight;
};

struct WallsView {
  /// In place of a patch, or of the id of a WallCell.
  static constexpr int plain = -1;
  static constexpr int solid = -2;

  View<const int> patch_of_block;  ///< Empty without a body.
  View<const int> block_of_patch;
  View<const int> ids;
  View<const WallCell> cells;
  mesh::Box padded;

  KEEL_INLINE int patch(int block) const {
    return patch_of_block.empty() ? plain : patch_of_block[block];
  }

  /// `cell` may lie one layer outside its block.
  KEEL_INLINE int id(int block, const Int3& cell) const {
    const int number = patch(block);
    if (number < 0) return number;
    const Int3 at = mesh::shifted(cell, mesh::negated(padded.lower));
    return ids[number * padded.volume() + at[0] +
               padded.size[0] * (at[1] + padded.size[1] * at[2])];
  }

  KEEL_INLINE double volume(int id) const {
    return id >= 0 ? cells[id].volume : id == plain ? 1 : 0;
  }
  KEEL_INLINE bool is_partial(int id) const { return id >= 0 && cells[id].volume < 1; }
  KEEL_INLINE Real3 centroid(int id) const { return id >= 0 ? cells[id].centroid : Real3{}; }

  KEEL_INLINE double aperture(int id, int axis, int side) const {
    return id >= 0 ? cells[id].faces[axis][side].aperture : id == plain ? 1 : 0;
  }
};

}  // namespace keel::flow
