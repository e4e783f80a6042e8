// Built without fused multiply-adds: these bits decide which blocks a region touches.
#include "keel/mesh/geometry.hpp"

namespace keel::mesh {

double Geometry::position(int axis, Index part, Index parts) const {
  const double from_middle = static_cast<double>(2 * part - parts) / static_cast<double>(2 * parts);
  return 0.5 * (lower[axis] + upper[axis]) +
         (from_middle * upper[axis] - from_middle * lower[axis]);
}

double Geometry::face(const Location& block, int axis, int cell) const {
  const Index size = block_size[axis];
  return position(axis, block.at[axis] * size + cell, blocks_across(block.level, axis) * size);
}

double Geometry::centre(const Location& block, int axis, int cell) const {
  const Index size = block_size[axis];
  return position(axis, 2 * (block.at[axis] * size + cell) + 1,
                  2 * blocks_across(block.level, axis) * size);
}

double Geometry::cell_width(int level, int axis) const {
  return (upper[axis] - lower[axis]) /
         static_cast<double>(blocks_across(level, axis) * block_size[axis]);
}

double Geometry::cell_volume(int level) const {
  return cell_width(level, 0) * cell_width(level, 1) * cell_width(level, 2);
}

double Geometry::volume() const {
  return (upper[0] - lower[0]) * (upper[1] - lower[1]) * (upper[2] - lower[2]);
}

}  // namespace keel::mesh
