// How a deck's domain and levels map onto the block mesh.
#pragma once

#include "keel/flow/settings.hpp"
#include "keel/mesh/geometry.hpp"

namespace keel::flow {

/// The cells around a block that advection reads.
inline constexpr int halo_depth = 3;

/// The tree doubles from each of its levels to the next, so a ratio of 4 takes two of them.
int tree_level(const Refinement& refinement, int deck_level);
inline int finest_tree_level(const Refinement& refinement) {
  return tree_level(refinement, refinement.max_level);
}

/// The finest of the deck's levels that is no finer than this one.
int deck_level(const Refinement& refinement, int tree_level);

inline mesh::Location parent_of(const mesh::Location& block) {
  return {block.level - 1, {block.at[0] / 2, block.at[1] / 2, block.at[2] / 2}};
}

/// The domain with the cells of one of the tree's levels.
Domain domain_at(Domain domain, int tree_level);

/// Throws an Error with Status::bad_input if no size of block suits the deck.
Int3 choose_block_size(const Settings& settings, int ranks);

mesh::Geometry geometry_of(const Domain& domain, const Int3& block_size);

}  // namespace keel::flow
