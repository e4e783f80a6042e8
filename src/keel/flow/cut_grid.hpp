#pragma once

#include <unordered_map>

#include "keel/flow/cut_cell.hpp"

namespace keel::flow {

/// A body on one uniform grid. A cell's values depend on nothing but its index, and two cells get
/// the same bits for the face between them. Cells beyond the domain repeat it along a periodic
/// axis, and otherwise draw out its boundary. Each thread needs its own copy.
class CutGrid {
 public:
  /// The grid is `domain` with its cells, which may be those of any level.
  CutGrid(Body body, const Domain& domain);

  /// A cell with less fluid than the body's small_volume_fraction becomes solid, and its neighbours
  /// close their faces to it.
  CutCell cell(const Int3& index);

  /// Fluid or solid only if all these cells are; `cut` also if the wall merely comes within a cell.
  /// The cost follows the wall, except that a formula is evaluated at every node.
  CellKind kind_of(const Int3& first, const Int3& count) const;

 private:
  struct Key {
    Int3 node;
    int what;
    friend bool operator==(const Key&, const Key&) = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const;
  };

  Int3 in_domain(Int3 node) const;
  Real3 position_of(const Int3& node) const;
  CellKind sampled_kind(const Int3& first, const Int3& last) const;
  CellKind kind_of_nodes(const Int3& first, const Int3& last) const;

  bool is_in_body(const Int3& node);
  double fluid_share(const Int3& fluid_node, int axis, int direction);
  bool is_near_wall(const Int3& node);
  bool is_solid(const Int3& node, int pass);
  CutCell cell_after(const Int3& index, int pass);

  template <class Work>
  double remembered(const Key& key, const Work& work);

  Body body_;
  Domain domain_;
  double smallest_fraction_;
  double shortest_safe_edge_;
  std::unordered_map<Key, double, Hash> known_;
};

}  // namespace keel::flow
