// The boxes of cells that a generated mesh is made of.
#pragma once

#include "keel/wind/mesh.hpp"

namespace keel::wind {

/// One box of a recipe, which becomes one block.
struct Box {
  int dimensions = 3;
  Int3 cells{1, 1, 1};
  Vec3 low{};
  Vec3 high{};
  Vec3 growth{1, 1, 1};
  Vec3 focus{};
  double focus_size = 0;  ///< Of the cells at the focus; 0 if there is none.
  double distortion = 0;
  bool is_ring = false;
  bool is_joined = false;  ///< Its nodes merge with those of earlier boxes that they meet.
  Shape shape = Shape::hexahedron;
  Mat3 matrix = identity();
  Vec3 offset{};
  std::string name;
  std::string sides;
  std::vector<std::string> side_names;

  /// A ring closes on itself along y.
  int nodes_along(int axis) const {
    return axis >= dimensions ? 1 : cells[axis] + (is_ring && axis == 1 ? 0 : 1);
  }
};

/// Throws an Error that points to `place` if the recipe is faulty.
std::vector<Box> read_recipe(const std::string& recipe, const Place& place);

}  // namespace keel::wind
