// Work arrays that need not outlive a mesh are flat: one block after another, without slot tables.
// They may hold cells, nodes or faces, in any precision, and coarsened copies of the blocks.
#pragma once

#include "keel/mesh/box.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::mesh {

/// Each block stores all its nodes, so blocks that touch hold copies of those that they share. An
/// array of faces is one array of nodes per axis; a face has the place of its lowest corner.
class FlatShape {
 public:
  FlatShape() = default;
  FlatShape(const Int3& cells, int dimensions, int slots)
      : cells_(cells),
        nodes_{cells[0] + 1, cells[1] + 1, dimensions > 2 ? cells[2] + 1 : 1},
        dimensions_(dimensions),
        cells_per_block_(static_cast<int>(volume_of(cells_))),
        nodes_per_block_(checked_int(volume_of(nodes_), "the number of nodes in a block")),
        guard_(round_up(1 + nodes_[0] + (dimensions > 2 ? nodes_[0] * nodes_[1] : 0), 32)),
        cell_count_(Index{slots} * cells_per_block_),
        node_count_(checked_int(round_up(Index{slots} * nodes_per_block_, Index{32}) + 2 * guard_,
                                "the number of nodes on one rank")) {}

  KEEL_INLINE int dimensions() const { return dimensions_; }
  KEEL_INLINE const Int3& cells() const { return cells_; }
  KEEL_INLINE const Int3& nodes() const { return nodes_; }
  KEEL_INLINE int cells_per_block() const { return cells_per_block_; }
  KEEL_INLINE int nodes_per_block() const { return nodes_per_block_; }

  /// The lengths of whole arrays. Those of nodes have room at both ends for a stencil to reach.
  KEEL_INLINE Index cell_count() const { return cell_count_; }
  KEEL_INLINE Index node_count() const { return node_count_; }
  KEEL_INLINE Index face_count() const { return dimensions_ * node_count_; }

  KEEL_INLINE int cell(int slot, const Int3& at) const {
    return slot * cells_per_block_ + at[0] + cells_[0] * (at[1] + cells_[1] * at[2]);
  }
  KEEL_INLINE int node(int slot, const Int3& at) const {
    return guard_ + slot * nodes_per_block_ + at[0] + nodes_[0] * (at[1] + nodes_[1] * at[2]);
  }
  KEEL_INLINE Index face(int axis, int slot, const Int3& at) const {
    return axis * node_count_ + node(slot, at);
  }
  /// The lower (0) or upper (1) face of a cell.
  KEEL_INLINE Index face(int axis, int slot, const Int3& cell, int side) const {
    return face(axis, slot, cell) + side * node_stride(axis);
  }

  KEEL_INLINE int cell_stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? cells_[0] : cells_[0] * cells_[1];
  }
  KEEL_INLINE int node_stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? nodes_[0] : nodes_[0] * nodes_[1];
  }

  /// Whether a block has a face across `axis` at this node.
  KEEL_INLINE bool has_face(int axis, const Int3& at) const {
    return (axis == 0 || at[0] < cells_[0]) && (axis == 1 || at[1] < cells_[1]) &&
           (axis == 2 || at[2] < cells_[2]);
  }

 private:
  Int3 cells_{};
  Int3 nodes_{};
  int dimensions_ = 0;
  int cells_per_block_ = 0;
  int nodes_per_block_ = 0;
  int guard_ = 0;
  Index cell_count_ = 0;
  Index node_count_ = 0;
};

/// The step to corner `number` of a cell, or to its child of that number.
KEEL_INLINE constexpr Int3 corner_of(int number) {
  return {number & 1, number >> 1 & 1, number >> 2 & 1};
}

KEEL_INLINE constexpr Int3 stepped(const Int3& cell, int axis, int by) {
  return shifted(cell, replaced({0, 0, 0}, axis, by));
}

}  // namespace keel::mesh
