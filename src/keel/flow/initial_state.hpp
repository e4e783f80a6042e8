#pragma once

#include "keel/flow/grid.hpp"

namespace keel::flow {

/// Sets the present state to the deck's initial fields at the cells' centres, at rest in the body.
/// Collective.
void set_initial_state(Grid& grid);

/// The part of that which concerns the body.
void still_solids(Grid& grid);

}  // namespace keel::flow
