#pragma once

#include "keel/flow/cell_map.hpp"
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
  /// Closing a small cell can leave a neighbour small in turn. After so many rounds the rest stay.
  static constexpr int closing_passes = 4;

  struct Node {
    std::array<std::optional<bool>, closing_passes + 1> is_solid;  ///< After each pass.
    std::optional<bool> is_near_wall;
    std::array<std::optional<double>, 3> fluid_shares;  ///< Of the edges that start at it.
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

  Body body_;
  Domain domain_;
  double smallest_fraction_;
  double shortest_safe_edge_;
  CellMap<Node> nodes_;
};

}  // namespace keel::flow
