#pragma once

#include <optional>
#include <span>
#include <vector>

#include "keel/mesh/geometry.hpp"

namespace keel::mesh {

/// A part of the domain that must be refined to at least `level`.
struct Region {
  Real3 lower;
  Real3 upper;
  int level;
};

/// What a block would like to happen to it.
enum class Wish : signed char { merge, keep, split };

/// How the leaves at some location compare with that location's level.
enum class Relation { outside, same, coarser, finer };

/// Which blocks exist. Leaves that touch, even at a corner or across a periodic side, differ by at
/// most one level. They are numbered in Morton order. Every rank holds the whole tree.
class Tree {
 public:
  struct Found {
    Relation relation;
    int node;  ///< The node at the location, or the coarser leaf that covers it.
    Location location;
  };

  /// Throws an Error with Status::cannot_run past most_blocks.
  Tree(const Geometry& geometry, std::span<const Region> regions);

  /// A quick lower bound on the number of leaves that the constructor would make.
  static double least_blocks(const Geometry& geometry, std::span<const Region> regions);

  /// The tree with exactly these leaves, in any order; nothing unless they form a balanced one.
  static std::optional<Tree> with_leaves(const Geometry& geometry,
                                         std::span<const Location> leaves);

  /// Splits the leaves that wish it, then merges whole families that wish it and keep the balance.
  /// Nothing if no leaf changes.
  std::optional<Tree> adapted(std::span<const Wish> wishes) const;

  const Geometry& geometry() const { return geometry_; }
  int size() const { return static_cast<int>(leaves_.size()); }
  const Location& location(int leaf) const { return nodes_[leaves_[leaf]].location; }
  const std::vector<Index>& blocks_per_level() const { return blocks_per_level_; }
  int finest_level() const { return static_cast<int>(blocks_per_level_.size()) - 1; }

  Found find(const Location& location) const;

  /// What lies `offset` blocks away, after wrapping round periodic sides.
  Found neighbour(const Location& block, const Int3& offset) const;

  /// The number of a node that is a leaf.
  int leaf(int node) const { return nodes_[node].leaf; }

  /// The leaf number of one child of a node; `half` is 0 or 1 along each axis.
  int child_leaf(int node, const Int3& half) const {
    return leaf(nodes_[node].first_child + half[0] + 2 * half[1] + 4 * half[2]);
  }

  /// The steps to all neighbours, and 0 0 0.
  Box neighbourhood() const { return Box{.size = {1, 1, 1}}.grown(1, geometry_.dimensions); }

  /// The halves of a node's children.
  Box halves() const {
    return {.size = {2, geometry_.dimensions > 1 ? 2 : 1, geometry_.dimensions > 2 ? 2 : 1}};
  }

 private:
  struct Node {
    Location location;
    int first_child = -1;
    int leaf = -1;
  };

  Tree() = default;

  void split(int node);
  void refine_to(const Location& location);
  bool touches_finer(const Location& block) const;
  void number_leaves();

  Geometry geometry_;
  std::vector<Node> nodes_;  ///< The roots come first, x fastest.
  std::vector<int> roots_in_order_;
  std::vector<int> leaves_;
  std::vector<int> free_families_;
  std::vector<Index> blocks_per_level_;
  Index leaf_count_ = 0;
};

}  // namespace keel::mesh
