// The parts of a step in which a cell needs nothing from its neighbours.
#pragma once

#include "keel/flow/grid.hpp"

namespace keel::flow {

void copy_components(Grid& grid, Sheet& to, const Sheet& from, int first, int count);
void add_to_component(Grid& grid, Sheet& sheet, int component, double amount);

/// Raises the next density to `floor`, and keeps only the share `kept` of what lies above that.
void raise_density(Grid& grid, double floor, double kept);

/// What the hydrostatic pressure must balance.
void set_next_velocity_to_gravity(Grid& grid);

/// Adds gravity to the next state's advected velocity or momentum, and leaves a velocity.
void accelerate(Grid& grid, double dt, bool is_viscous);

/// Sets a state's expansion from the conduction term in the work space, and its rate of change from
/// the present state's. `rate` is one over the time between them.
void set_expansion(Grid& grid, Sheet& sheet, double rate, bool conducts);

/// Puts the expansion at the middle of the step in the work space.
void predict_expansion(Grid& grid, double dt);

/// Adds the velocity, held for `duration`, to its running means, which then span `total`.
/// Collective.
void add_to_averages(Grid& grid, double duration, double total);

}  // namespace keel::flow
