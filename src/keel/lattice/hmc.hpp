#pragma once

#include "keel/lattice/random.hpp"
#include "keel/lattice/solver.hpp"

namespace keel::lattice {

struct HmcSettings {
  double beta = 0;
  std::optional<double> mass;  ///< Of two flavours of Wilson fermions; none for a quenched chain.
  Phases boundary = antiperiodic_in_time;
  double length = 1;         ///< In Grid's units, where the momenta have variance 2.
  int steps = 20;            ///< Of the integrator, at the level of the fermions if there are any.
  int gauge_steps = 2;       ///< Within each half of a fermion step.
  double tolerance = 1e-10;  ///< Of the solves for the force. Those for H are 100 times tighter.
};

/// Hybrid Monte Carlo for the Wilson gauge action, with H = -1/2 sum Tr Pi^2 + S and the
/// second-order minimum-norm integrator. The pseudofermion lives on the odd sites. Collective.
class Hmc {
 public:
  Hmc(const Lattice& lattice, const HmcSettings& settings);

  struct Trajectory {
    double energy_change;
    bool accepted;
  };

  /// One whole update. Without `metropolis` it is always accepted. It takes uses 0 to 2 of the
  /// draw.
  Trajectory update(GaugeField& u, Draw draw, bool metropolis = true);

  // The parts of an update.

  void refresh_pseudofermion(const GaugeField& u, const Draw& draw);
  double action(const GaugeField& u) const;
  static double kinetic_energy(const GaugeField& momenta);
  /// momenta += step * d(momenta) / dt
  void push_by_gauge(GaugeField& momenta, double step, const GaugeField& u) const;
  void push_by_fermions(GaugeField& momenta, double step, const GaugeField& u) const;
  /// A negative length integrates backwards.
  void integrate(GaugeField& u, GaugeField& momenta, double length) const;

 private:
  Action wilson() const { return {.mass = *settings_.mass, .boundary = settings_.boundary}; }

  /// Y with M^+ Y = phi, whose odd sites give the action.
  Field<Spinor> solve_adjoint(Solver& solver) const;

  HmcSettings settings_;
  std::optional<Field<Spinor>> phi_;
};

}  // namespace keel::lattice
