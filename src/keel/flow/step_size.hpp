// How long a step may be. Times are those of a step on level 0. All that take a Grid are
// collective.
#pragma once

#include "keel/flow/equations.hpp"

namespace keel::flow {

/// All but the fields that a restart needs. A step spans as much time as one of IAMR's on level 0.
struct Clock {
  Index step = 0;
  double time = 0;
  double dt = 0;               ///< Of the last step, before it was cut short to end the run.
  double earlier_limit = 0;    ///< What advection allowed in the state before this one.
  double averaged_time = 0;    ///< What the running means span.
  double unaveraged_time = 0;  ///< What has passed since they were last added to.
};

/// Whether the speeds are so small that IAMR takes them for 0.
bool is_still(const Extremes& extremes);

/// The largest step that the velocities of a state and of the sides allow.
double advective_limit(Grid& grid, const Extremes& extremes);

/// Throws what the first next_dt() would, as far as that can be told without fields.
void require_first_step(const Settings& settings);

/// The step to take from the present state, unless the end is near.
double next_dt(Grid& grid, const Extremes& extremes, const Clock& clock);

/// A step much shorter than the one before gives a false pressure, because the projection removes
/// what that one left. So the last few share what time remains.
double step_towards(double remaining, double dt);

}  // namespace keel::flow
