#pragma once

#include "keel/wind/flow.hpp"

namespace keel::wind {

/// Enthalpy and the turbulence models, which share one transport equation. All of it is collective.
class Scalars {
 public:
  Scalars(const Settings& settings, const Dual& dual, State& state, const Atmosphere& atmosphere,
          SolveRecords& records);

  /// Gives inflows and walls their values, and keeps the initial ones within bounds.
  void start();

  void set_targets();
  void find_wall_distance();

  /// The norm of the wall distance's right-hand side, which Nalu-Wind counts among its residuals.
  double wall_distance_norm() const;

  void take_eddy_viscosity();

  /// For enthalpy, k alone, or k with omega.
  void iterate(const System& system);

 private:
  struct Terms {
    ScalarTerms view() { return {diffusivity, source, sink}; }

    Field<double> diffusivity;
    Field<double> source;
    Field<double> sink;
  };

  Eddies eddies() const;
  void impose(Unknown unknown);
  void take_terms(System::Kind kind);
  void solve(Unknown unknown);
  void correct(Unknown unknown);

  const Settings& settings_;
  const Dual& dual_;
  State& state_;
  const Atmosphere& atmosphere_;
  SolveRecords& records_;
  std::vector<Unknown> solved_;
  std::array<Terms, scalar_count> terms_;
  std::optional<LinearSystem<double>> system_;
};

}  // namespace keel::wind
