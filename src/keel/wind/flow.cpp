#include "keel/wind/flow.hpp"

#include "keel/wind/pressure_kernels.hpp"

namespace keel::wind {
namespace {

TakeMassFluxes mass_fluxes_of(const Settings& settings, const Dual& dual, const State& state) {
  return {.dual = dual.view(),
          .density = settings.fluid.density,
          .time_scale = state.step.scale(),
          .time = state.time,
          .corrects_skew = settings.schemes[pressure].corrects_skew,
          .mobility = state.mobility};
}

}  // namespace

Flow::Flow(const Settings& settings, const Dual& dual, State& state, Atmosphere& atmosphere,
           SolveRecords& records)
    : settings_(settings),
      dual_(dual),
      state_(state),
      atmosphere_(atmosphere),
      records_(records),
      momentum_(dual),
      poisson_(dual, pressure, state.mobility) {
  if (settings.schemes[pressure].relaxation != 1) earlier_pressure_ = state.pressure.like();
  if (settings.is_segregated) {
    momentum_.use_jacobi(momentum_.product());
    return;
  }
  diagonal_ = {"momentum diagonal", {dual.points().owned}};
  shear_ = {"momentum coupling", dual.link_places()};
  along_ = {"momentum coupling", dual.patch_places()};
  across_ = along_.like();
  momentum_.use_jacobi([this](Field<Vec3>& out, const Field<Vec3>& in) {
    dual_.halo().fill(in);
    for_each(dual_.each_row(5, 15), MultiplyBlocks{dual_.view(),
                                                   momentum_.matrix().entries,
                                                   {diagonal_, shear_, along_, across_},
                                                   in,
                                                   out});
  });
}

void Flow::set_targets() {
  for_each({dual_.points().owned, dual_.points().owned + 100 * dual_.patch_places().owned},
           SetVelocityTargets{dual_.view(), state_.time, state_.velocity.targets});
}

void Flow::take_mass_fluxes() {
  TakeMassFluxes kernel = mass_fluxes_of(settings_, dual_, state_);
  kernel.velocity = state_.flux_velocity;
  kernel.pressure = state_.flux_pressure;
  kernel.pressure_gradient = state_.flux_pressure_gradient;
  kernel.mass_flux = state_.mass_flux;
  kernel.open_mass_flux = state_.open_mass_flux;
  for_each(dual_.each_row(8, 7), kernel);
}

void Flow::solve_momentum() {
  const bool is_coupled = !settings_.is_segregated;
  for_each(dual_.each_row(is_coupled ? 9 : 8, is_coupled ? 43 : 34),
           AssembleMomentum{.dual = dual_.view(),
                            .momentum = state_.carried(state_.velocity, settings_.schemes[velocity],
                                                       settings_.fluid.density),
                            .fluid = settings_.fluid,
                            .forces = settings_.forces,
                            .forcing = atmosphere_.momentum_source(),
                            .symmetry_penalty = settings_.symmetry_penalty,
                            .time = state_.time,
                            .pressure_gradient = state_.pressure_gradient,
                            .eddy_viscosity = state_.eddy_viscosity,
                            .enthalpy = state_.scalars[enthalpy].now,
                            .wall_force = state_.wall_force,
                            .system = momentum_.writer(),
                            .coupling = {diagonal_, shear_, along_, across_},
                            .mobility = state_.mobility});
  // Jacobi's method leaves smooth errors, which the pressure solve magnifies. So a loose tolerance
  // is passed by a digit.
  const double tolerance = settings_.tolerances[velocity];
  momentum_.solve(velocity, min(tolerance, max(tolerance / 10, 1e-8)), records_[velocity]);
  dual_.mix(1, state_.velocity.now, 1, momentum_.correction);
  dual_.complete(state_.velocity.now);
  dual_.complete(state_.mobility);
}

void Flow::solve_pressure() {
  TakeMassFluxes kernel = mass_fluxes_of(settings_, dual_, state_);
  kernel.velocity = state_.velocity.now;
  kernel.pressure = state_.pressure;
  kernel.pressure_gradient = state_.pressure_gradient;
  kernel.residual = poisson_.residual();
  kernel.guess = poisson_.correction();
  kernel.pinned_point = dual_.pinned_point();
  kernel.pinned_value = settings_.pin ? settings_.pin->value : 0;
  for_each(dual_.each_row(7, 8), kernel);
  poisson_.solve(settings_.tolerances[pressure], records_[pressure]);
  dual_.mix(1, state_.pressure, 1, poisson_.correction());
  dual_.complete(state_.pressure);
}

void Flow::project() {
  std::swap(state_.flux_velocity, state_.velocity.now);
  std::swap(state_.flux_pressure_gradient, state_.pressure_gradient);
  state_.flux_pressure.assign(state_.pressure);
  take_mass_fluxes();
  dual_.take_gradient(pressure, state_.pressure, state_.pressure_gradient);
  for_each(dual_.each_point(12),
           ProjectVelocity{dual_.view(), state_.step.scale() / settings_.fluid.density,
                           state_.mobility, state_.flux_velocity, state_.flux_pressure_gradient,
                           state_.pressure_gradient, state_.velocity.now});
  dual_.halo().fill(state_.velocity.now);
}

void Flow::iterate(const System& system, bool is_first_of_step) {
  // Each overset exchange hands the error in pressure from one grid to the other. After an odd
  // number of them in a step it has changed sign, and the next step magnifies it.
  const bool is_odd =
      (settings_.outer_iterations & system.iterations & system.pressure_correctors & 1) != 0;
  const int pressure_solves = system.pressure_correctors +
                              (is_first_of_step && is_odd && dual_.overset() != nullptr ? 1 : 0);
  pressure_solves_ = (is_first_of_step ? 0 : pressure_solves_) + pressure_solves;
  for (int n = 0; n < system.correctors; ++n) solve_momentum();
  if (!earlier_pressure_.empty()) earlier_pressure_.assign(state_.pressure);
  for (int n = 0; n < pressure_solves; ++n) solve_pressure();
  project();
  if (!earlier_pressure_.empty()) {
    const double relaxation = settings_.schemes[pressure].relaxation;
    dual_.mix(relaxation, state_.pressure, 1 - relaxation, earlier_pressure_);
    dual_.complete(state_.pressure);
    dual_.take_gradient(pressure, state_.pressure, state_.pressure_gradient);
  }
  dual_.take_gradient(velocity, state_.velocity.now, state_.velocity.gradient);
  atmosphere_.apply_wall_model();
}

}  // namespace keel::wind
