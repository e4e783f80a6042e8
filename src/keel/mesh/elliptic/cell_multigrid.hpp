// Geometric multigrid for Couplings. All leaves are coarsened together, each within its block, so
// every grid spans all levels of the mesh and uses the same table of neighbours. The cycle runs in
// single precision, as the preconditioner of an iteration in double.
#pragma once

#include <cmath>
#include <deque>
#include <optional>

#include "keel/mesh/elliptic/coarsening.hpp"
#include "keel/mesh/elliptic/graph_multigrid.hpp"

namespace keel::mesh {

/// For arrays that have unused places, which whole-array passes read too.
inline void resize_with_zeros(Buffer<double>& values, Index size) {
  if (values.size() == size) return;
  values.reset(size);
  zero(values.view());
}

/// The couplings of one equation on all grids. Fill it, then hand it to CellMultigrid::prepare().
struct CellOperator {
  Buffer<double> faces{"solver coefficients"};
  Buffer<double> masses{"solver coefficients"};
  /// If set, the arrays are not read.
  std::optional<UniformCouplings<double>> uniform;
  /// The size of a usual coupling. The cycle inverts A / typical, which single precision can hold.
  double typical = 1;
  /// The largest ratio of a cell's couplings to its mass, roughly. Where mass prevails, coarser
  /// grids are not needed.
  double stiffness = HUGE_VAL;

  /// Set by prepare().
  struct Grid {
    Buffer<float> faces{"solver coefficients"};
    Buffer<float> masses{"solver coefficients"};
  };
  std::deque<Grid> grids;
  Buffer<UniformCouplings<double>> exact_constants{"solver coefficients"};
  Buffer<UniformCouplings<float>> constants{"solver coefficients"};
  GraphMultigrid::Weights graph;
  int depth = 0;  ///< The last grid that the cycle visits.
};

class CellMultigrid {
 public:
  /// Keeps its memory from one mesh to the next. `adjacency` must outlive its use here. Collective.
  void assign(const Mesh& mesh, Adjacency& adjacency);

  /// Derives the coarser grids. Faces between levels must have been matched. Collective.
  void prepare(CellOperator& a);

  /// The part of that which exact() and apply() need.
  static void prepare_exact(CellOperator& a) {
    a.exact_constants.assign({a.uniform ? &*a.uniform : nullptr, a.uniform ? 1U : 0U});
  }

  Couplings<double> exact(const CellOperator& a) const;

  /// image = A x, in double. X is float or double. Collective.
  template <class X>
  void apply(const CellOperator& a, View<double> image, View<X> x);

  /// z = an approximation of (A / typical)^-1 r. Collective.
  void precondition(const CellOperator& a, View<float> z, View<const double> r);

  /// For a caller that brings its own finest grid: fill second_grid().b, then run
  /// cycle_from_second().
  struct Grid {
    FlatShape shape;
    Coarsening from_finer;
    Buffer<float> b{"multigrid"};
    Buffer<float> x{"multigrid"};
    Buffer<float> spare{"multigrid"};
  };
  Grid& second_grid() { return grids_[1]; }
  void cycle_from_second(const CellOperator& a, View<float> x);

 private:
  Couplings<float> couplings(const CellOperator& a, int grid) const;
  void prepare_uniform(CellOperator& a);
  void prepare_grid(CellOperator& a, int grid);
  Array<float, 2> weights(const CellOperator& a, int grid) const;

  /// Expects the result of the first sweep in the grid's `spare`.
  void cycle(const CellOperator& a, int grid, View<float> x);
  /// to = from + weight * (b - A from) / diagonal, or the plain residual if weight is 0.
  void relax(const CellOperator& a, int grid, View<float> to, View<float> from, float weight);

  Adjacency* adjacency_ = nullptr;
  std::deque<Grid> grids_;
  int last_ = 0;  ///< The grid that the graph solves.
  GraphMultigrid graph_;
};

}  // namespace keel::mesh
