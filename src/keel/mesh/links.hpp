// How a kernel finds a cell in or around its block. The space around a block is cut into 3^D zones,
// and a table links each zone to a neighbour's slot or, where values must be computed or received,
// to a patch in the halo's buffer.
#pragma once

#include "keel/mesh/box.hpp"
#include "keel/runtime/view.hpp"

namespace keel::mesh {

/// Where a box of cells is stored.
struct alignas(16) Link {
  static constexpr int in_buffer = -1;

  Index origin = 0;  ///< The offset that cell 0 0 0 has or would have.
  Index component_stride = 0;
  int block = in_buffer;
  int y_stride = 0;
  int z_stride = 0;

  /// A box stored in one piece at `offset`, x fastest and components slowest.
  KEEL_INLINE static constexpr Link packed(int block, Index offset, const Box& box) {
    const Link from_corner{offset, box.volume(), block, box.size[0], box.size[0] * box.size[1]};
    return from_corner.from(negated(box.lower));
  }

  KEEL_INLINE constexpr bool exists() const { return component_stride != 0; }

  KEEL_INLINE constexpr Index at(const Int3& cell) const {
    return origin + cell[0] + Index{cell[1]} * y_stride + Index{cell[2]} * z_stride;
  }

  /// The same storage, in coordinates that start at `cell`.
  KEEL_INLINE constexpr Link from(const Int3& cell) const {
    return {at(cell), component_stride, block, y_stride, z_stride};
  }
};

/// One cell's components, and the cells that follow it along x.
struct Cursor {
  View<double> values;
  Index first;
  Index component_stride;

  KEEL_INLINE Index at(int component) const { return first + component * component_stride; }
  KEEL_INLINE double& operator[](int component) const { return values[at(component)]; }
};

/// A link, followed to its memory.
struct Zone {
  View<double> values;
  Link link;

  KEEL_INLINE Cursor cursor(const Int3& cell) const {
    return {values, link.at(cell), link.component_stride};
  }
};

/// The memory that links lead to.
struct LinkedStorage {
  View<const View<double>> blocks;
  View<double> buffer;

  KEEL_INLINE Zone zone(const Link& link) const {
    return {link.block == Link::in_buffer ? buffer : blocks[link.block], link};
  }

  KEEL_INLINE Cursor cursor(const Link& link, const Int3& cell) const {
    return zone(link).cursor(cell);
  }
};

KEEL_INLINE constexpr int zone_count(int dimensions) {
  return dimensions == 1 ? 3 : dimensions == 2 ? 9 : 27;
}

/// The number of the zone that is `offset` blocks away.
KEEL_INLINE constexpr int zone_at(int dimensions, const Int3& offset) {
  return zone_count(dimensions) / 2 + offset[0] + 3 * offset[1] + 9 * offset[2];
}

/// -1, 0 or 1 along each axis, as the cell lies below, within or above a block of this size.
KEEL_INLINE constexpr Int3 offset_of(const Int3& cell, const Int3& size) {
  const auto side = [](int at, int extent) { return at < 0 ? -1 : at < extent ? 0 : 1; };
  return {side(cell[0], size[0]), side(cell[1], size[1]), side(cell[2], size[2])};
}

/// A field together with its filled halo.
struct HaloView {
  LinkedStorage storage;
  View<const Link> links;
  Int3 block_size;
  int dimensions;

  KEEL_INLINE const Link& link(int block, const Int3& offset) const {
    return links[Index{block} * zone_count(dimensions) + zone_at(dimensions, offset)];
  }

  KEEL_INLINE Cursor cursor(int block, const Int3& cell) const {
    return storage.cursor(link(block, offset_of(cell, block_size)), cell);
  }
};

/// A field's components, and which of them form a vector that a mirror reverses.
struct Components {
  int count = 1;
  int first_vector = 0;
  int vector_size = 0;

  KEEL_INLINE constexpr bool points_along(int component, int axis) const {
    return component == first_vector + axis && axis < vector_size;
  }
};

}  // namespace keel::mesh
