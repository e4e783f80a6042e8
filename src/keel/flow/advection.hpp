#pragma once

#include "keel/flow/grid.hpp"

namespace keel::flow {

/// What the Godunov scheme needs beyond the state. Both halos must be filled.
struct AdvectionStep {
  double dt;
  unsigned diffusing;  ///< A bit for each component that has a diffusion term in the work space.
  bool has_uniform_density;
  double largest_speed;
};

/// Sets the normal velocity on each face at the middle of the step. Collective.
void predict_face_velocities(Grid& grid, const AdvectionStep& step, View<double> faces);

/// Sets the advected components of the next state, as the projected face velocities alone would
/// leave them. Momentum is left as such. Collective.
void advect(Grid& grid, const AdvectionStep& step, View<const double> faces);

}  // namespace keel::flow
