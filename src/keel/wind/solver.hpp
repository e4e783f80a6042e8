// The time step: outer iterations over the deck's systems. All of it is collective.
#pragma once

#include "keel/wind/output_kernels.hpp"
#include "keel/wind/scalars.hpp"

namespace keel::wind {

class Solver {
 public:
  /// Leaves the initial conditions in the state. The settings must outlive this.
  Solver(const Settings& settings, const Domain& domain, const Geometry& geometry);

  /// Works out the rest of the state from the initial values, which the caller may have changed.
  void start();

  /// The same, after the saved fields and the clock have been read from a restart file.
  void resume();

  /// Returns the mean norm of the systems' residuals in the last outer iteration.
  double step();

  std::vector<NamedField> saved_fields();
  Snapshot snapshot() const;

  /// Combines a term over some indices of all ranks.
  template <class Term>
  Totals total(const Indices& indices, const Term& term) {
    return ranks::combine(totals_(indices, term), CombineTotals{});
  }

  /// The largest, for the latest step's size.
  double courant_number() { return total(dual_.each_row(3, 3), CourantTerm{snapshot()}).peaks.x; }

  const Settings& settings() const { return settings_; }
  const Dual& dual() const { return dual_; }
  State& state() { return state_; }
  const State& state() const { return state_; }
  Atmosphere& atmosphere() { return atmosphere_; }
  Poisson& poisson() { return flow_.poisson(); }
  const SolveRecords& records() const { return records_; }

 private:
  void set_initial_values(const Domain& domain);
  void choose_step();
  void complete_fringes();
  void require_bounded(double norm);

  const Settings& settings_;
  double nodes_;
  double wall_distance_norm_ = 0;
  double norm_at_last_look_ = 0;
  std::optional<double> most_courant_;
  Dual dual_;
  State state_;
  SolveRecords records_{};
  Atmosphere atmosphere_;
  Flow flow_;
  Scalars scalars_;
  Reduction<Totals, CombineTotals> totals_{Totals::none()};
};

}  // namespace keel::wind
