#pragma once

#include "keel/flow/walls.hpp"

namespace keel::flow {

/// Says whether the mesh misses the body, and, once `walls` have the mesh, where it holds too
/// little of it. Throws an Error with Status::bad_input if the body leaves no fluid, or covers
/// every outflow and not every inflow. Needs no fields. Collective.
void inspect_body(const Settings& settings, const mesh::Mesh& mesh, Walls& walls);

}  // namespace keel::flow
