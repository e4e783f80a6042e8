#pragma once

#include "keel/mesh/box.hpp"

namespace keel::mesh {

/// What lies beyond a side of the domain.
enum class Side {
  periodic,
  outflow,     ///< The last cell, repeated.
  reflecting,  ///< The mirror image, with the normal component of a vector reversed.
};

/// A block's place: its level, and its number along each axis among the blocks of that level.
struct Location {
  int level = 0;
  Int3 at{};

  friend bool operator==(const Location&, const Location&) = default;
};

inline constexpr int deepest_level = 24;
inline constexpr int deepest_halo = 4;
inline constexpr Index most_blocks = Index{1} << 24;
inline constexpr Index most_blocks_across = Index{1} << 30;
inline constexpr Index most_cells_in_block = Index{1} << 30;

/// The domain, and its division into root blocks. An unused axis has one cell and keeps its width.
struct Geometry {
  int dimensions = 3;
  Int3 block_size{};
  Int3 root_blocks{};
  Real3 lower{};
  Real3 upper{};
  Array<Array<Side, 2>, 3> sides{};

  int children() const { return 1 << dimensions; }
  Box interior() const { return {.size = block_size}; }
  Index cells_per_block() const { return volume_of(block_size); }

  Index blocks_across(int level, int axis) const {
    return Index{root_blocks[axis]} << (axis < dimensions ? level : 0);
  }

  /// The coordinate `part / parts` of the way along an axis. In a domain that is symmetric about 0,
  /// mirrored points get mirrored bits.
  double position(int axis, Index part, Index parts) const;

  double face(const Location& block, int axis, int cell) const;
  double centre(const Location& block, int axis, int cell) const;

  double cell_width(int level, int axis) const;
  double cell_volume(int level) const;
  double volume() const;
};

}  // namespace keel::mesh
