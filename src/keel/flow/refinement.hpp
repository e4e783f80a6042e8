#pragma once

#include <optional>
#include <span>

#include "keel/flow/tagging.hpp"

namespace keel::flow {

/// The tree that is one step nearer to what the tags, any fixed grids and the body ask for, or
/// nothing if there is no change. `tags` are this rank's. Collective.
std::optional<mesh::Tree> adapted_tree(const mesh::Mesh& mesh, const Settings& settings,
                                       Walls& walls, std::span<const TaggedBox> tags,
                                       bool may_merge);

/// The tree with the levels that do not depend on the flow: around the body, and any fixed grids.
/// Collective.
mesh::Tree static_tree(const mesh::Geometry& geometry, const Settings& settings, Walls& walls);

}  // namespace keel::flow
