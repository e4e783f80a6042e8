// A mesh joined with its deck, and checked. Every rank builds the whole of it during set-up.
//
// A point is where unknowns sit: a node of the mesh, together with its periodic images.
#pragma once

#include "keel/wind/rows.hpp"
#include "keel/wind/settings.hpp"

namespace keel::wind {

struct Corner {
  int element;
  int corner;
};

struct BoundaryFace {
  Side side;
  int side_set;
  int condition;
};

/// Sets of numbers that can be merged.
class Groups {
 public:
  explicit Groups(int count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  int leader_of(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  /// The leader of `first` leads both.
  void merge(int first, int second) { parents_[leader_of(second)] = leader_of(first); }

 private:
  std::vector<int> parents_;
};

struct Domain {
  /// Throws an Error with Status::bad_input if the mesh and the deck do not go together.
  Domain(Mesh given, const Settings& settings);

  int points() const { return static_cast<int>(node_of.size()); }
  Vec3 position_of(int point) const { return mesh.coordinates[node_of[point]]; }
  int block_of(int point) const { return mesh.element(corners[point][0].element).block; }
  bool touches(int point, const std::vector<int>& blocks) const;

  Mesh mesh;
  std::vector<Vec3> untransformed;  ///< The file's coordinates, if the deck has changed them.
  std::vector<int> point_of;        ///< For each node; -1 if no element has it.
  std::vector<int> node_of;         ///< For each point, the node that gives its position.
  Rows<Corner> corners;             ///< Of each point.
  std::vector<Condition> conditions;
  std::vector<BoundaryFace> faces;  ///< In the order of their conditions, without periodic ones.
  std::vector<int> body_of_block;   ///< 0 for none, and otherwise from 1 in the deck's order.
  std::vector<int> grid_of_block;
  std::vector<int> pins;  ///< Points whose pressure is fixed, first the deck's own.
};

/// Merges each node of a periodic pair's second side set into its image on the first.
void merge_periodic_nodes(const Mesh& mesh, const PeriodicPair& pair, Groups& images);

/// Sets `conditions` and `faces`, and checks that each exposed face has one condition.
void find_boundary(Domain& domain, const Settings& settings);

/// The outward area vector of a side.
Vec3 area_of(const Mesh& mesh, const Side& side);

/// Which rank owns each point, by METIS. Rank 0 alone need call it.
std::vector<int> partition(const Domain& domain, int ranks);

}  // namespace keel::wind
