#pragma once

#include <vector>

#include "keel/flow/cut_grid.hpp"
#include "keel/flow/wall_tables.hpp"

namespace keel::flow {

/// Answers questions on the cut cells of one grid, on the host, and remembers the answers. Cells
/// are numbered from the domain's corner, and may lie beyond it. Each thread needs its own.
class WallSurvey {
 public:
  WallSurvey(const Body& body, const Domain& domain) : domain_(domain), grid_(body, domain) {}
  WallSurvey(const WallSurvey&) = delete;
  WallSurvey& operator=(const WallSurvey&) = delete;

  /// Fluid or solid only if all these cells are, and those around them.
  CellKind kind_of(const mesh::Box& box) const { return grid_.kind_of(box.lower, box.size); }

  const CutCell& cell(const Int3& index);

  /// Whether a cell is cut, or holds fluid and touches one that is.
  bool is_near_wall(const Int3& index);

  WallCell wall_cell(const Int3& index);

  /// The weights of state redistribution (Giuliani et al., J. Comput. Phys. 471, 2022).
  struct Merge {
    std::vector<Int3> steps;  ///< To the cells that a small one is merged with. Else empty.
    double need = 0;          ///< The share of them that it takes to reach half a cell.
  };
  const Merge& merge_of(const Int3& index);

  /// The share of the cell `step` away that belongs to the neighbourhood of `owner`.
  double share(const Int3& owner, const Int3& step);

  Int3 wrapped(Int3 index) const;
  bool is_inside(const Int3& index) const;

 private:
  CellKind kind_around(const Int3& index);
  mesh::Box steps() const { return mesh::Box{.size = {1, 1, 1}}.grown(1, domain_.dimensions); }

  Domain domain_;
  CutGrid grid_;

  struct Known {
    const CutCell* cell = nullptr;
    const Merge* merge = nullptr;
    std::optional<bool> is_near_wall;
  };

  CellMap<std::optional<CellKind>> tiles_;
  CellMap<Known> known_;
  std::deque<CutCell> cells_;
  std::deque<Merge> merges_;
};

}  // namespace keel::flow
