#include "keel/wind/scalars.hpp"

#include "keel/wind/overset.hpp"
#include "keel/wind/pressure_kernels.hpp"

namespace keel::wind {

Scalars::Scalars(const Settings& settings, const Dual& dual, State& state,
                 const Atmosphere& atmosphere, SolveRecords& records)
    : settings_(settings), dual_(dual), state_(state), atmosphere_(atmosphere), records_(records) {
  for (const Unknown unknown : {enthalpy, turbulent_ke, dissipation_rate}) {
    if (!settings.solves(unknown)) continue;
    solved_.push_back(unknown);
    terms_[unknown] = {
        {"diffusivity", dual.points()}, {"source", dual.points()}, {"sink", dual.points()}};
  }
  if (solved_.empty()) return;
  system_.emplace(dual);
  system_->use_jacobi(system_->product());
}

Eddies Scalars::eddies() const {
  return {settings_.turbulence,
          settings_.fluid,
          dual_.dimensions(),
          dual_.view().volume,
          state_.velocity.gradient,
          state_.scalars[turbulent_ke].now,
          state_.scalars[dissipation_rate].now,
          state_.distance};
}

void Scalars::set_targets() {
  const Turbulence& model = settings_.turbulence;
  const double factor = model.wall_factor * 6 * settings_.fluid.viscosity /
                        (settings_.fluid.density * model.beta.inner);
  for (const Unknown unknown : solved_) {
    for_each(dual_.each_point(1),
             SetScalarTargets{dual_.view(), unknown, factor, state_.scalars[unknown].targets});
  }
}

void Scalars::impose(Unknown unknown) {
  Transported<double>& scalar = state_.scalars[unknown];
  for_each({dual_.points().owned, dual_.points().owned},
           ImposeTargets<double>{dual_.view(), unknown, scalar.targets, scalar.now});
  dual_.halo().fill(scalar.now);
}

void Scalars::start() {
  for (const Unknown unknown : solved_)
    state_.scalars[unknown].targets.assign(state_.scalars[unknown].now);
  set_targets();
  for (const Unknown unknown : solved_) {
    Transported<double>& scalar = state_.scalars[unknown];
    impose(unknown);
    correct(unknown);
    scalar.old.assign(scalar.now);
    dual_.take_gradient(unknown, scalar.now, scalar.gradient);
  }
}

void Scalars::find_wall_distance() {
  if (state_.distance.empty()) return;
  const auto is_wall = [](const Boundary& b) { return b.condition.is_wall(); };
  if (dual_.overset() != nullptr) {
    dual_.overset()->measure_wall_distance(dual_.view().position, state_.distance);
  } else if (std::none_of(settings_.boundaries.begin(), settings_.boundaries.end(), is_wall)) {
    state_.distance.fill(dual_.points().owned, [](Index /*point*/) { return 1e30; });
  } else {
    const Field<double> uniform;
    Poisson poisson(dual_, wall_distance, uniform);
    for_each(dual_.each_point(2), LoadVolumes{dual_.view(), poisson.residual()});
    // The cells beside a wall are too small to count in the norm, so the deck's tolerance is not
    // enough.
    poisson.solve(min(settings_.tolerances[wall_distance], 1e-10), records_[wall_distance]);
    Field<Vec3> gradient("gradient", dual_.points());
    dual_.take_gradient(wall_distance, poisson.correction(), gradient);
    for_each(dual_.each_point(5),
             DistanceFromPotential{poisson.correction(), gradient, state_.distance});
  }
  for_each(dual_.each_point(2), LiftWallDistance{dual_.view(), state_.distance});
  dual_.halo().fill(state_.distance);
}

double Scalars::wall_distance_norm() const {
  Field<double> residual("residual", dual_.points());
  for_each(dual_.each_point(2), LoadVolumes{dual_.view(), residual});
  double squares = Reduction<Array<double, 2>>()(dual_.each_point(1),
                                                 SquareTerms<double>{residual, residual})[0];
  ranks::sum(std::span(&squares, 1));
  return std::sqrt(squares);
}

void Scalars::take_eddy_viscosity() {
  if (state_.eddy_viscosity.empty()) return;
  const bool needs_strain = settings_.turbulence.model != TurbulenceModel::ksgs;
  for_each(dual_.each_point_and_ghost(needs_strain ? 12 : 3),
           TakeEddyViscosity{eddies(), state_.eddy_viscosity});
}

void Scalars::take_terms(System::Kind kind) {
  const Scheme& heat = settings_.schemes[enthalpy];
  if (kind == System::Kind::enthalpy) {
    for_each(
        dual_.each_point_and_ghost(5),
        TakeEnthalpyTerms{dual_.view(), settings_.fluid, heat, atmosphere_.temperature_source(),
                          state_.eddy_viscosity, state_.wall_heat, terms_[enthalpy].view()});
  } else if (kind == System::Kind::turbulent_ke) {
    impose(turbulent_ke);
    const Vec3 buoyancy = 1 / (heat.turbulent_number * settings_.fluid.specific_heat) *
                          settings_.forces.stratification;
    for_each(
        dual_.each_point_and_ghost(18),
        TakeSubgridTerms{eddies(), settings_.schemes[turbulent_ke], buoyancy, state_.eddy_viscosity,
                         state_.scalars[enthalpy].gradient, terms_[turbulent_ke].view()});
  } else {
    for_each(dual_.each_point_and_ghost(25),
             TakeSstTerms{eddies(), state_.eddy_viscosity, state_.scalars[turbulent_ke].gradient,
                          state_.scalars[dissipation_rate].gradient, terms_[turbulent_ke].view(),
                          terms_[dissipation_rate].view()});
  }
}

void Scalars::solve(Unknown unknown) {
  for_each(dual_.each_row(9, 17),
           AssembleScalar{dual_.view(), unknown,
                          state_.carried(state_.scalars[unknown], settings_.schemes[unknown],
                                         settings_.fluid.density),
                          terms_[unknown].view(), system_->writer()});
  system_->solve(unknown, settings_.tolerances[unknown], records_[unknown]);
  correct(unknown);
}

void Scalars::correct(Unknown unknown) {
  const Fluid& fluid = settings_.fluid;
  CorrectScalar kernel{system_->correction, 0, 1e-16, HUGE_VAL, state_.scalars[unknown].now};
  if (unknown == enthalpy) {
    kernel.least = kernel.floor = fluid.enthalpy_at(fluid.least_temperature);
    kernel.most = fluid.enthalpy_at(fluid.most_temperature);
  } else if (settings_.turbulence.model == TurbulenceModel::sst) {
    kernel.floor = 1e-8;
    if (unknown == dissipation_rate) kernel.least = kernel.floor;
  }
  for_each(dual_.each_point(3), kernel);
  dual_.complete(state_.scalars[unknown].now);
}

void Scalars::iterate(const System& system) {
  const std::vector<Unknown> unknowns = unknowns_of(system.kind);
  for (int n = 0; n < system.correctors; ++n) {
    // k and omega both take their sources from the state before either moves.
    take_terms(system.kind);
    for (const Unknown unknown : unknowns) solve(unknown);
  }
  for (const Unknown unknown : unknowns) {
    dual_.take_gradient(unknown, state_.scalars[unknown].now, state_.scalars[unknown].gradient);
  }
}

}  // namespace keel::wind
