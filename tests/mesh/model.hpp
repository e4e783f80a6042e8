// The mesh's rules for ghost cells, written plainly and slowly, for the real code to be held to.
#pragma once

#include <functional>
#include <random>

#include "keel/mesh/links.hpp"
#include "keel/mesh/tree.hpp"

namespace keel::test {

/// A field on a tree, defined at every level and beyond every side. Cells are counted across the
/// whole domain on their level.
class Model {
 public:
  using Stored = std::function<double(int level, const Int3& cell, int component)>;

  Model(const mesh::Tree& tree, const mesh::Components& components, Stored stored)
      : tree_(tree), components_(components), stored_(std::move(stored)) {}

  double value(int level, Int3 cell, int component) const;

 private:
  const mesh::Tree& tree_;
  mesh::Components components_;
  Stored stored_;
};

/// Values in [-1, 1) with no pattern.
double noise(int level, const Int3& cell, int component);

mesh::Geometry random_geometry(std::mt19937& random, int dimensions, int least_block_size);

/// The tree after one round of random wishes; it may be the same.
mesh::Tree randomly_adapted(const mesh::Tree& tree, std::mt19937& random, int finest_level);

}  // namespace keel::test
