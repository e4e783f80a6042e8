// What the projections and the diffusion share: one multigrid, one iteration, and their record.
#pragma once

#include <map>
#include <string>

#include "keel/flow/grid.hpp"
#include "keel/mesh/elliptic/cell_multigrid.hpp"
#include "keel/mesh/elliptic/iteration.hpp"

namespace keel::flow {

/// What is known of the present state as a whole.
struct Extremes {
  Real3 speed;          ///< The largest along each axis.
  Real3 crossing_rate;  ///< The same over the width of its cell.
  Real3 acceleration;
  double buoyancy;  ///< The acceleration of a parcel that has risen by one cell.
  double least_density;
  double most_density;
  Real3 scalars;        ///< The largest size of each tracer and the temperature.
  double speed_change;  ///< Since the state before.
  /// 0 if all is well. Else one more than the number of a cell whose state is not usable.
  double unsound;

  double largest_speed() const { return std::max({speed[0], speed[1], speed[2]}); }
};

struct SolveCount {
  Index solves = 0;
  Index iterations = 0;
};

class Equations {
 public:
  explicit Equations(Grid& grid) : grid_(grid) {}

  /// Collective.
  void assign();

  mesh::CellMultigrid& multigrid() { return multigrid_; }
  mesh::Iteration& iteration() { return iteration_; }

  /// For the message of a solve that fails.
  struct Naming {
    std::string name;
    const char* key;  ///< Of its tolerance in the deck.
    const char* remedy =
        "Check that fluid which enters or is heated has a way out of each part of the domain";
  };

  /// Throws an Error with Status::solution_failed unless it converges. Collective.
  mesh::Iteration::Solution solve(const Naming& naming, const mesh::Equation& equation,
                                  const mesh::Target& target);

  /// The same for an equation on cells. Equations with different couplings need different numbers.
  mesh::Iteration::Solution solve(const Naming& naming, const mesh::CellOperator& couplings,
                                  int number, bool is_singular, const mesh::Target& target);

  /// For messages, such as "at step 3, time 0.1".
  void set_occasion(std::string occasion) { occasion_ = std::move(occasion); }
  const std::string& occasion() const { return occasion_; }
  const std::map<std::string, SolveCount>& counts() const { return counts_; }

 private:
  Grid& grid_;
  mesh::CellMultigrid multigrid_;
  mesh::Iteration iteration_;
  std::string occasion_ = "at the start";
  std::map<std::string, SolveCount> counts_;
};

/// The density at the middle of the step, in a block's own cells.
struct MidDensity {
  Cells first;
  Cells second;
  int component;
  double uniform;  ///< Stands in, unless it is 0.

  KEEL_INLINE double operator()(int block, const Int3& cell) const {
    return uniform > 0 ? uniform
                       : 0.5 * (first(block, cell)[component] + second(block, cell)[component]);
  }
};

/// A face's area, less what the body covers, over the distance between the centres on either side.
/// At a side of the domain, that is the distance to the face.
KEEL_INLINE double face_coupling(const GridView& grid, int block, const Int3& cell, int axis,
                                 int side) {
  const double width = mesh::along(grid.widths(block), axis);
  const mesh::Relation relation = grid.beyond(block, cell, axis, side);
  const double distance = relation == mesh::Relation::outside   ? 0.5
                          : relation == mesh::Relation::coarser ? 1.5
                                                                : 1;
  return grid.walls.aperture(grid.walls.id(block, cell), axis, side) * grid.cell_volume(block) /
         (distance * width * width);
}

/// Calls `visit(axis, side)` for the faces that a cell stands for: its lower ones, and its upper
/// ones at the end of its block.
template <class Visit>
KEEL_INLINE void for_each_own_face(const GridView& grid, const Int3& cell, const Visit& visit) {
  KEEL_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= grid.dimensions()) continue;
    visit(axis, 0);
    if (grid.is_at_end(cell, axis, 1)) visit(axis, 1);
  }
}

/// The same where all cells are alike. `closes(axis, side)` says which sides have no coupling.
template <class Closes>
mesh::UniformCouplings<double> uniform_couplings(const Grid& grid, double factor,
                                                 const Closes& closes) {
  const Real3 width = grid.finest_widths();
  mesh::UniformCouplings<double> couplings{};
  for (int d = 0; d < grid.fields().dimensions; ++d) {
    couplings.face[d] =
        factor * grid.geometry().cell_volume(grid.finest_level()) / (width[d] * width[d]);
    couplings.side[d] = {closes(d, 0) ? 0.0 : 2.0, closes(d, 1) ? 0.0 : 2.0};
  }
  return couplings;
}

/// The coupling of a whole face of level 0 across x.
inline double typical_coupling(const Grid& grid) {
  return grid.geometry().cell_volume(0) / std::pow(grid.geometry().cell_width(0, 0), 2);
}

}  // namespace keel::flow
