// Conjugate gradients for the equations of this folder, stopped in the maximum norm. The residual
// and the solution are in double. The directions are in single precision, which costs no accuracy:
// any direction serves, as long as the operator is applied to it exactly.
#pragma once

#include <functional>
#include <memory>

#include "keel/mesh/adjacency.hpp"

namespace keel::mesh {

struct Equation {
  bool is_on_nodes = false;
  /// Constants solve the homogeneous equation. What rounding adds to the sum of b is then removed.
  bool is_singular = false;
  /// Equations with the same key queue the same launches, until the mesh changes.
  int key = 0;
  std::function<void(View<double> image, View<float> x)> apply;
  std::function<void(View<float> z, View<const double> r)> precondition;
};

/// Residuals are per unit of volume, that of a cell of level 0.
struct Target {
  double relative = 0;  ///< To the larger of `reference` and the first residual.
  double reference = 0;
  double absolute = 0;
  /// What rounding alone could cause. A first residual below it needs no solve, and an iteration
  /// that stalls below it has not failed.
  double noise = 0;
};

struct SolveReport {
  bool has_converged = true;
  int iterations = 0;
  double first_residual = 0;
  double residual = 0;  ///< Or a bound on it.
  double target = 0;
};

class Iteration {
 public:
  Iteration();
  ~Iteration();

  void assign(const Mesh& mesh, const Adjacency& adjacency);

  /// Zeros, to be replaced by the residual of the next solve.
  View<double> cleared_residual(bool is_on_nodes);

  /// Two arrays of cells that are free between solves.
  std::array<View<double>, 2> spare_cells();

  /// The largest value in that residual, per unit of volume. Collective.
  double residual_norm();

  /// Collective.
  SolveReport solve(const Equation& equation, const Target& target);

  /// The solution is `scale` times `values`.
  struct Solution {
    View<double> values;
    double scale;
  };
  Solution solution();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace keel::mesh
