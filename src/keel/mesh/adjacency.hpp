// Which blocks touch which, for kernels on flat arrays. A block of another rank that touches one of
// ours gets a slot after our own, and exchange() fills its layers that face us.
#pragma once

#include <map>
#include <vector>

#include "keel/mesh/flat_shape.hpp"
#include "keel/mesh/mesh.hpp"
#include "keel/runtime/exchange.hpp"
#include "keel/runtime/memory.hpp"

namespace keel::mesh {

struct alignas(8) Neighbour {
  int slot;
  Relation relation;
};

struct AdjacencyView {
  View<const Neighbour> table;
  View<const Location> locations;
  int dimensions;

  /// The leaf that covers a box of half a block's width. Along each axis, halves 0 and 1 are the
  /// block's own, and -1 and 2 lie beyond it.
  KEEL_INLINE Neighbour at(int block, const Int3& half) const {
    const int within = half[0] + 1 + 4 * (half[1] + 1) + (dimensions > 2 ? 16 * (half[2] + 1) : 0);
    return table[(Index{block} << 2 * dimensions) + within];
  }

  KEEL_INLINE Neighbour across(int block, int axis, int side) const {
    return at(block, replaced({0, 0, 0}, axis, side != 0 ? 2 : -1));
  }

  /// The cell of a coarser neighbour that touches `cell`, in blocks of this size.
  KEEL_INLINE Int3 coarser_cell(const Int3& size, int block, const Int3& cell, int axis,
                                int side) const {
    const Int3 at = locations[block].at;
    Int3 coarse{};
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) coarse[d] = ((at[d] & 1) * size[d] + cell[d]) / 2;
    return replaced(coarse, axis, side != 0 ? 0 : along(size, axis) - 1);
  }

  /// Calls `visit(slot, cell)` for each cell of the finer neighbours that touches `cell`.
  template <class Visit>
  KEEL_INLINE void for_each_finer_cell(const Int3& size, int block, const Int3& cell, int axis,
                                       int side, const Visit& visit) const {
    KEEL_NO_UNROLL
    for (int child = 0; child < 1 << dimensions; ++child) {
      if ((child >> axis & 1) != 0) continue;
      Int3 fine = shifted(doubled(cell), corner_of(child));
      Int3 half{};
      KEEL_UNROLL
      for (int d = 0; d < 3; ++d) {
        half[d] = fine[d] < size[d] ? 0 : 1;
        fine[d] -= half[d] * size[d];
      }
      visit(at(block, replaced(half, axis, side != 0 ? 2 : -1)).slot,
            replaced(fine, axis, side != 0 ? 0 : along(size, axis) - 1));
    }
  }
};

/// In order, the leaves of other ranks that touch this one's.
std::vector<int> foreign_neighbours(const Mesh& mesh);

class Adjacency {
 public:
  enum class Points { cells, nodes, faces };

  void assign(const Mesh& mesh);

  int blocks() const { return blocks_; }
  /// Our blocks and then, if other ranks have any that touch them, one empty slot and those.
  int slots() const {
    return blocks_ + (ghosts_.empty() ? 0 : 1 + static_cast<int>(ghosts_.size()));
  }
  int leaf_in(int slot) const {
    return slot < blocks_ ? first_leaf_ + slot : ghosts_[slot - blocks_ - 1];
  }
  bool has_levels() const { return has_levels_; }
  int dimensions() const { return dimensions_; }
  FlatShape shape(const Int3& cells) const { return {cells, dimensions_, slots()}; }
  AdjacencyView view() const { return {table_.view(), locations_.view(), dimensions_}; }

  /// Collective. T is float or double.
  template <class T>
  void exchange(View<T> values, const FlatShape& shape, Points points);

  /// Sets each face that borders finer blocks to `factor` times the sum of theirs. Collective.
  template <class T>
  void match_faces(View<T> faces, const FlatShape& shape, double factor);

 private:
  /// The layer of a block that faces `offset`, on its way to or from a rank.
  struct Layer {
    int rank;
    int slot;
    Int3 offset;
  };

  struct Route {
    Buffer<int> places{"mesh tables"};
    std::vector<Exchange::Message> messages;
  };

  struct Routes {
    Route out;
    Route in;
  };

  void list_layers(const Mesh& mesh, int leaf, int slot, std::vector<Layer>& layers) const;
  Routes& routes_for(const FlatShape& shape, bool of_cells);

  int dimensions_ = 0;
  int blocks_ = 0;
  int first_leaf_ = 0;
  bool has_levels_ = false;
  std::vector<int> ghosts_;  ///< Their leaves, in order.
  Buffer<Neighbour> table_{"mesh tables"};
  Buffer<Location> locations_{"mesh tables"};

  std::vector<Layer> outgoing_;
  std::vector<Layer> incoming_;
  std::map<std::array<int, 4>, Routes> routes_;
  Buffer<double> post_{"halos"};
  Exchange exchange_;
};

}  // namespace keel::mesh
