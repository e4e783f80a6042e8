// What keeps the advected state within bounds: the merging of small cells, and optional clipping.
#pragma once

#include "keel/flow/grid.hpp"

namespace keel::flow {

/// Weighted state redistribution. Each small cell forms a neighbourhood with a conservative mean
/// and a limited slope, and cells take back the weighted values of all that they belong to.
class Redistributor {
 public:
  /// Acts on the advected components of the next state, which holds momentum in place of velocity
  /// if `has_momentum`. Slopes and bounds come from the present state, in which small cells hold
  /// sound values. Collective.
  void redistribute(Grid& grid, bool has_momentum, bool skips_density);

  struct Profile {
    double mean;
    Real3 slope;
  };

 private:
  Buffer<Profile> profiles_{"body"};
};

/// Clips the next density and scalars, as the deck asks, to the range of their old neighbours.
void clip_to_neighbours(Grid& grid, bool skips_density);

}  // namespace keel::flow
