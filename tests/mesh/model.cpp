#include "mesh/model.hpp"

#include <cmath>

namespace keel::test {

using mesh::Side;

double Model::value(int level, Int3 cell, int component) const {
  const mesh::Geometry& geometry = tree_.geometry();
  double sign = 1;
  mesh::Location block{level};
  for (int d = 0; d < geometry.dimensions; ++d) {
    const int cells = static_cast<int>(geometry.blocks_across(level, d)) * geometry.block_size[d];
    if (cell[d] < 0 || cell[d] >= cells) {
      const Side side = geometry.sides[d][cell[d] < 0 ? 0 : 1];
      if (side == Side::periodic) cell[d] = (cell[d] + cells) % cells;
      if (side == Side::outflow) cell[d] = cell[d] < 0 ? 0 : cells - 1;
      if (side == Side::reflecting) cell[d] = (cell[d] < 0 ? -1 : 2 * cells - 1) - cell[d];
      if (side == Side::reflecting && components_.points_along(component, d)) sign = -sign;
    }
    block.at[d] = cell[d] / geometry.block_size[d];
  }

  const mesh::Relation relation = tree_.find(block).relation;
  if (relation == mesh::Relation::same) return sign * stored_(level, cell, component);
  if (relation == mesh::Relation::finer) {
    double sum = 0;
    mesh::for_each_cell(tree_.halves(), [&](const Int3& half) {
      sum += value(level + 1, mesh::shifted(mesh::doubled(cell), half), component);
    });
    return sign * sum / geometry.children();
  }
  const Int3 parent{cell[0] / 2, cell[1] / 2, cell[2] / 2};
  const double centre = value(level - 1, parent, component);
  double child = centre;
  for (int d = 0; d < geometry.dimensions; ++d) {
    const double below =
        centre - value(level - 1, mesh::replaced(parent, d, parent[d] - 1), component);
    const double above =
        value(level - 1, mesh::replaced(parent, d, parent[d] + 1), component) - centre;
    const double slope = below * above <= 0 ? 0 : std::abs(below) < std::abs(above) ? below : above;
    child += (cell[d] % 2 == 0 ? -0.25 : 0.25) * slope;
  }
  return sign * child;
}

double noise(int level, const Int3& cell, int component) {
  std::uint64_t bits = 1;
  for (const int word : {level, cell[0], cell[1], cell[2], component}) {
    bits = (bits + word) * 0x9E3779B97F4A7C15;
    bits ^= bits >> 29;
  }
  return static_cast<double>(bits >> 11) * 0x1p-52 - 1;
}

mesh::Geometry random_geometry(std::mt19937& random, int dimensions, int least_block_size) {
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  mesh::Geometry geometry{dimensions, {1, 1, 1}, {1, 1, 1}, {-1, 0, 2}, {2, 1, 2.5}};
  for (int d = 0; d < dimensions; ++d) {
    geometry.block_size[d] = least_block_size + 2 * below(2);
    geometry.root_blocks[d] = 1 + below(dimensions == 3 ? 2 : 5);
    if (below(2) == 0) continue;
    for (Side& side : geometry.sides[d]) side = below(2) == 0 ? Side::outflow : Side::reflecting;
  }
  return geometry;
}

mesh::Tree randomly_adapted(const mesh::Tree& tree, std::mt19937& random, int finest_level) {
  std::vector<mesh::Wish> wishes(tree.size(), mesh::Wish::merge);
  for (auto count = 1 + random() % 3; count > 0; --count) {
    const int leaf = static_cast<int>(random() % tree.size());
    wishes[leaf] = tree.location(leaf).level < finest_level ? mesh::Wish::split : mesh::Wish::keep;
  }
  return tree.adapted(wishes).value_or(tree);
}

}  // namespace keel::test
