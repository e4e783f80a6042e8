#pragma once

#include "keel/flow/grid.hpp"

namespace keel::flow {

/// Says where the mesh misses the body or holds too little of it. Throws an Error with
/// Status::bad_input if the body covers every outflow and not every inflow. Collective.
void inspect_body(Grid& grid);

}  // namespace keel::flow
