// The linear systems of a step, and how each is solved.
#pragma once

#include <optional>

#include "keel/wind/dual.hpp"
#include "keel/wind/krylov.hpp"
#include "keel/wind/multigrid.hpp"
#include "keel/wind/transport_kernels.hpp"

namespace keel::wind {

inline constexpr const char* divergence_remedy =
    "Lower the time step, or add upwinding with hybrid_factor. On skewed cells, set "
    "projected_nodal_gradient "
    "to element. Check that the initial values suit the conditions, an outlet's pressure included.";

/// How the solves of one unknown have gone.
struct SolveRecord {
  Index solves = 0;
  Index iterations = 0;
  double worst_residual = 0;  ///< Relative to the first.
  double norm = 0;            ///< Of the latest right-hand side.
  int latest_iterations = 0;
};

/// A matrix on the links of the mesh, a residual, and the correction that answers it.
template <class T>
class LinearSystem {
 public:
  explicit LinearSystem(const Dual& dual);
  LinearSystem(const LinearSystem&) = delete;
  LinearSystem& operator=(const LinearSystem&) = delete;

  RowWriter rows() { return {entries_.view(), row_sums_.view()}; }
  MatrixView<double> matrix() const {
    return {dual_.links().pattern(), entries_.view(), row_sums_.view()};
  }
  Operator<T> product() const;

  /// For a system that use_jacobi() has prepared.
  SystemWriter<T> writer() { return {rows(), inverse_diagonal_, residual, correction}; }

  void use_jacobi(const Operator<T>& matrix);
  void use(Krylov<T> method) { method_ = std::move(method); }

  /// Improves the correction, and fills its ghosts. Throws an Error with Status::solution_failed if
  /// the residual is not finite or the tolerance is out of reach. Collective.
  void solve(Unknown unknown, double tolerance, SolveRecord& record);

  Field<T> residual;
  Field<T> correction;

 private:
  solve::Report race(solve::Control control);

  const Dual& dual_;
  Buffer<double> entries_;
  Buffer<double> row_sums_;
  Field<T> inverse_diagonal_;
  Krylov<T> method_;
  std::function<Krylov<T>()> make_rival_;  ///< Empty unless the preconditioner is Jacobi's.
  Krylov<T> rival_;
  Reduction<Array<double, 2>> squares_;
};

/// The Laplacian on the links, for the pressure or the wall distance, with multigrid.
class Poisson {
 public:
  /// What the hierarchy was built from, and how it has aged. With these a restart builds the same
  /// one.
  struct Memory {
    Field<double> roles;
    Field<double> mobility;
    double first_iterations = -1;  ///< Negative if there is no hierarchy.
    double extra_iterations = 0;
  };

  /// `mobility` weighs the links, unless it is empty. It must outlive this.
  Poisson(const Dual& dual, Unknown unknown, const Field<double>& mobility);

  Field<double>& residual() { return system_.residual; }
  Field<double>& correction() { return system_.correction; }

  /// Improves the correction, which must be right on the rows that are not solved for. Collective.
  void solve(double tolerance, SolveRecord& record);

  bool varies() const {
    return !mobility_.empty() || (dual_.overset() != nullptr && dual_.moves());
  }
  Memory& memory() { return memory_; }
  int hierarchies_built() const { return hierarchies_built_; }

 private:
  void assemble(const Field<double>& roles, const Field<double>& mobility);
  void build_hierarchy(const Field<double>& roles, const Field<double>& mobility);

  const Dual& dual_;
  Unknown unknown_;
  const Field<double>& mobility_;
  LinearSystem<double> system_;
  Field<double> roles_;
  Smoother smoother_;
  std::optional<Multigrid> multigrid_;
  Memory memory_;
  int hierarchies_built_ = 0;
};

}  // namespace keel::wind
