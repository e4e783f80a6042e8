// One rank's share of the mesh, and how it comes by it. All of it is collective.
//
// A point is where unknowns sit: a node of the mesh, together with its periodic images. One of
// those nodes, the leader, gives it its position and its place in the order of points.
#pragma once

#include "keel/wind/mesh_slab.hpp"
#include "keel/wind/patch.hpp"
#include "keel/wind/rows.hpp"
#include "keel/wind/settings.hpp"

namespace keel::wind {

struct Corner {
  int element;
  int corner;
};

/// What the home of a slab knows of each of its nodes. Both are -1 if no element has the node.
struct NodeFates {
  std::vector<int> leaders;
  std::vector<int> owners;
};

/// The points that a rank owns, then the ghosts that share an element with them, and all those
/// elements. Nodes and elements keep the order that they have in the whole mesh.
struct Share {
  int points() const { return static_cast<int>(positions.size()); }
  int block_of(int point) const { return mesh.element(corners[point][0].element).block; }
  bool touches(int point, const std::vector<int>& blocks) const;

  /// Several ranks may have a side or an element. One owns it: the owner of its first point.
  bool owns(const Side& side) const;
  bool owns(const Element& element) const { return point_of[element.nodes[0]] < owned; }

  Mesh mesh;
  std::vector<int> element_numbers;  ///< In the whole mesh.
  std::vector<int> point_of;         ///< For each node.
  std::vector<int> leaders;          ///< For each point, its leader's number in the whole mesh.
  std::vector<Vec3> positions;
  Rows<Corner> corners;  ///< Of each point. A ghost has others elsewhere.
  int owned = 0;
  std::vector<Ghost> ghosts;
};

struct Periodicity {
  std::vector<int> leaders;   ///< For each node of this rank's slab.
  std::vector<Vec3> periods;  ///< For each pair.
};

/// Throws an Error if a pair does not match.
Periodicity find_periodicity(const MeshSlab& slab, const Chunk& chunk,
                             const std::vector<PeriodicPair>& pairs);

/// A rank must own so many.
inline constexpr int least_points_per_rank = 8;
void require_enough_points(Index points, int ranks);

/// For each node of this rank's slab, the rank that owns its point.
std::vector<int> partition(const MeshSlab& slab, const Chunk& chunk,
                           const std::vector<int>& leaders);

/// Moves each element to the owners of its points.
Share share_of(const MeshSlab& slab, Chunk chunk, const NodeFates& fates);

}  // namespace keel::wind
