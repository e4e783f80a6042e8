// The fluid part of a cell, from the signs at its corners and the wall's crossings of its edges.
#pragma once

#include "keel/flow/body.hpp"

namespace keel::flow {

struct CutFace {
  double aperture = 1;
  Real3 centroid{};  ///< The face's centre if it is whole or closed.
};

/// Lengths are in cells, from the cell's centre. A 2D cell is a prism, so the aperture of its z
/// faces is its volume fraction.
struct CutCell {
  CellKind kind =
      CellKind::fluid;  ///< A whole cell is `cut` too if the wall covers one of its faces.
  double volume_fraction = 1;
  Real3 centroid{};
  Array<Array<CutFace, 2>, 3> faces;  ///< By axis, then lower and upper.

  /// Points into the solid, and closes the cell exactly: lower apertures less upper ones.
  Real3 wall_area{};
  /// The sum of the areas of the wall's pieces. Above the length of wall_area where it is bent or
  /// in several parts.
  double wall_size = 0;
  Real3 wall_centroid{};
};

/// All fluid or all solid.
CutCell uniform_cell(CellKind kind);

/// Corners are numbered x + 2 y + 4 z.
struct CellCorners {
  Array<bool, 8> is_solid{};

  /// By axis and the edge's lower corner: how far along the edge the wall crosses, from 0 to 1.
  /// Read only where the ends differ.
  Array<Array<double, 8>, 3> crossings{};
};

/// A face depends only on its own corners and edges. Where just two opposite corners of a face are
/// solid, they are taken as apart.
CutCell cut_cell(const CellCorners& corners);

}  // namespace keel::flow
