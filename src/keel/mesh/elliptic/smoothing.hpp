#pragma once

#include "keel/runtime/array.hpp"

namespace keel::mesh {

/// The weights of two Jacobi sweeps that together form the Chebyshev polynomial on [1 / D, 2],
/// where the modes lie that a coarser grid cannot hold. Jacobi needs no colouring, so it is the
/// same between levels and on any number of ranks.
KEEL_INLINE constexpr Array<float, 2> smoothing_weights(int dimensions) {
  const float least = 1.0F / static_cast<float>(dimensions);
  const float middle = (2 + least) / 2;
  const float spread = 0.70710678F * (2 - least) / 2;
  return {1 / (middle + spread), 1 / (middle - spread)};
}

/// Below this a diagonal counts as 0: the cell is solid, or as good as sealed.
inline constexpr float least_diagonal = 1e-30F;

}  // namespace keel::mesh
