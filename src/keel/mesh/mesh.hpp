#pragma once

#include <memory>
#include <utility>

#include "keel/mesh/tree.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::mesh {

/// A tree as one rank sees it. Each rank owns a run of leaves, and the runs differ by at most one.
/// A "leaf" is numbered within the tree, and a "block" among those of this rank.
class Mesh {
 public:
  Mesh(Tree tree, int rank, int ranks)
      : tree_(std::make_shared<const Tree>(std::move(tree))), rank_(rank), ranks_(ranks) {}

  /// As this process sees it.
  explicit Mesh(Tree tree) : Mesh(std::move(tree), ranks::rank(), ranks::size()) {}

  /// The same tree as another rank would see it.
  Mesh seen_by(int rank, int ranks) const {
    Mesh other = *this;
    other.rank_ = rank;
    other.ranks_ = ranks;
    return other;
  }

  const Tree& tree() const { return *tree_; }
  const Geometry& geometry() const { return tree_->geometry(); }
  int rank() const { return rank_; }
  int ranks() const { return ranks_; }

  int first_leaf(int rank) const { return static_cast<int>(Index{rank} * tree_->size() / ranks_); }
  int first_leaf() const { return first_leaf(rank_); }
  int blocks() const { return first_leaf(rank_ + 1) - first_leaf(); }
  const Location& location(int block) const { return tree_->location(first_leaf() + block); }

  std::vector<Location> locations() const {
    std::vector<Location> all(blocks());
    for (int block = 0; block < blocks(); ++block) all[block] = location(block);
    return all;
  }

  int owner(int leaf) const {
    return static_cast<int>((Index{leaf + 1} * ranks_ - 1) / tree_->size());
  }
  bool owns(int leaf) const { return ranks_ == 1 || owner(leaf) == rank_; }

 private:
  std::shared_ptr<const Tree> tree_;
  int rank_;
  int ranks_;
};

}  // namespace keel::mesh
