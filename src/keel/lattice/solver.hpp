#pragma once

#include <string>

#include "keel/lattice/dirac.hpp"

namespace keel::lattice {

enum class Method {
  automatic,  ///< BiCGStab for Wilson and clover, then CG if that stalls. CG for domain walls.
  cg,         ///< On the normal equations of the odd system.
  bicgstab,
};

/// Of the iterations. The solution and the residual that decides are always in double.
enum class Precision { automatic, half, single, full };

struct SolverOptions {
  double tolerance = 1e-12;  ///< For |M x - b| / |b| of each source.
  Method method = Method::automatic;
  Precision precision = Precision::automatic;  ///< The lowest to try.
  int most_iterations = 50'000;
  /// Gets the share of the digits that the slowest source has gained.
  std::function<void(double)> show_progress;
};

struct SolveReport {
  int iterations = 0;
  int updates = 0;                ///< Residuals computed in double along the way.
  std::vector<double> residuals;  ///< |M x - b| / |b| of each source, computed from x in double.
  std::string path;               ///< What was tried, such as "BiCGStab in half precision".

  double worst_residual() const;
};

/// Solves M x = b on the odd sites, in as low a precision as gets there. Collective.
class Solver {
 public:
  /// Copies the links. `sources` is the number of right-hand sides to be fastest for.
  Solver(const GaugeField& u, const Action& action, const SolverOptions& options = {},
         int sources = 1);

  /// b holds `action.slices()` copies for each source, and all are solved together. x may be b;
  /// what it held is no first guess. Throws an Error with Status::solution_failed unless every
  /// source meets the tolerance.
  SolveReport solve(Field<Spinor>& x, const Field<Spinor>& b);

  const Action& action() const { return action_; }
  Dirac<double>& dirac() { return exact_; }

 private:
  friend class SolveInProgress;

  struct Rung {
    Method method;
    Precision precision;
  };

  Action action_;
  SolverOptions options_;
  int sources_;
  std::unique_ptr<GaugeField> u_;
  FermionLinks links_;
  Dirac<double> exact_;
  std::optional<Dirac<float>> single_;
  std::optional<Dirac<Half>> half_;
  std::vector<Rung> ladder_;  // What to try, in order. A rung that has stalled is dropped for good.
};

}  // namespace keel::lattice
