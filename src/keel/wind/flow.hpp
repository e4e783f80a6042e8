#pragma once

#include "keel/wind/atmosphere.hpp"
#include "keel/wind/linear_system.hpp"

namespace keel::wind {

using SolveRecords = Array<SolveRecord, unknown_count>;

/// Momentum and continuity. All of it is collective.
class Flow {
 public:
  Flow(const Settings& settings, const Dual& dual, State& state, Atmosphere& atmosphere,
       SolveRecords& records);

  /// Gives inflows and walls their velocities at the state's time.
  void set_targets();

  /// Stores the mass fluxes that the state's flux_ fields give.
  void take_mass_fluxes();

  /// A momentum solve, a pressure solve, and the projection.
  void iterate(const System& system, bool is_first_of_step);

  /// False after an odd number of pressure solves on overset grids; see iterate().
  bool may_end_step() const { return dual_.overset() == nullptr || pressure_solves_ % 2 == 0; }

  Poisson& poisson() { return poisson_; }

 private:
  void solve_momentum();
  void solve_pressure();
  void project();

  const Settings& settings_;
  const Dual& dual_;
  State& state_;
  Atmosphere& atmosphere_;
  SolveRecords& records_;
  LinearSystem<Vec3> momentum_;
  Field<Mat3> diagonal_;
  Field<double> shear_;
  Field<double> along_;
  Field<double> across_;
  Poisson poisson_;
  Field<double> earlier_pressure_;
  Index pressure_solves_ = 0;  ///< In this step.
};

}  // namespace keel::wind
