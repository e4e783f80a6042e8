#pragma once

#include "keel/mesh/links.hpp"
#include "keel/mesh/tiling.hpp"

namespace keel::mesh {

/// Copies the same box of consecutive blocks into one array, or back.
struct CopyBatch {
  static constexpr int team_size = 256;
  HaloView field;
  View<double> packed;
  Link layout;  ///< Of the first block in `packed`.
  Tiling tiling;
  Extent extent;
  int first_block;
  int components;
  bool into_field;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const;
};

}  // namespace keel::mesh
