// A rank's share of a mesh, joined with its deck and checked.
#pragma once

#include "keel/wind/share.hpp"

namespace keel::wind {

struct BoundaryFace {
  Side side;
  int side_set;
  int condition;
};

struct Domain : Share {
  /// Collective. Throws an Error with Status::bad_input if the mesh and the deck do not go
  /// together.
  Domain(MeshSlab given, const Settings& settings);

  MeshSlab slab;  ///< What this rank reads and writes of the mesh.
  NodeFates fates;
  std::vector<Vec3> periods;        ///< Of each periodic pair.
  std::vector<Vec3> untransformed;  ///< The slab's coordinates as read, if is_transformed.
  bool is_transformed = false;
  Index used_nodes = 0;  ///< Of the whole mesh.
  std::vector<Condition> conditions;
  std::vector<BoundaryFace> faces;  ///< In the order of their conditions, without periodic ones.
  std::vector<int> body_of_block;   ///< 0 for none, and otherwise from 1 in the deck's order.
  std::vector<int> grid_of_block;
  std::vector<int> pins;  ///< This rank's points whose pressure is fixed.
  int deck_pin = -1;      ///< The one that the deck names, if it is this rank's.
};

/// Sets `conditions` and `faces`, and checks that each exposed face has one condition. Collective.
void find_boundary(Domain& domain, const Settings& settings);

/// In a closed region the pressure needs a level, and what flows in must flow out. Collective.
void pin_closed_regions(Domain& domain, const Settings& settings);

/// The outward area vector of a side.
Vec3 area_of(const Mesh& mesh, const Side& side);

}  // namespace keel::wind
