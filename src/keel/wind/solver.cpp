#include "keel/wind/solver.hpp"

#include <fmt/core.h>

#include <cfloat>

namespace keel::wind {

Solver::Solver(const Settings& settings, const Domain& domain, const Geometry& geometry)
    : settings_(settings),
      nodes_(static_cast<double>(domain.used_nodes)),
      dual_(settings, domain, geometry),
      state_(settings, dual_),
      atmosphere_(settings, domain, dual_, state_),
      flow_(settings, dual_, state_, atmosphere_, records_),
      scalars_(settings, dual_, state_, atmosphere_, records_) {
  set_initial_values(domain);
  if (settings.has(System::Kind::wall_distance))
    wall_distance_norm_ = scalars_.wall_distance_norm() / std::sqrt(nodes_);
}

void Solver::set_initial_values(const Domain& domain) {
  for (const Unknown unknown : {velocity, pressure, enthalpy, turbulent_ke, dissipation_rate}) {
    if (!settings_.solves(unknown)) continue;
    std::vector<Vec3> values(domain.owned);
    for (const InitialCondition& condition : settings_.initial_conditions) {
      if (!condition.values.contains(unknown)) continue;
      const std::vector<int> blocks = domain.mesh.find_blocks(condition.blocks);
      const UserFunction& function = condition.values.at(unknown);
#pragma omp parallel for schedule(static)
      for (int point = 0; point < domain.owned; ++point) {
        if (domain.touches(point, blocks))
          values[point] = function(domain.positions[point], state_.time);
      }
    }
    if (unknown == velocity) {
      state_.velocity.now.fill(domain.owned, [&](Index i) { return values[i]; });
    } else {
      (unknown == pressure ? state_.pressure : state_.scalars[unknown].now)
          .fill(domain.owned, [&](Index i) {
            return unknown == enthalpy ? settings_.fluid.enthalpy_at(values[i].x) : values[i].x;
          });
    }
  }
}

void Solver::start() {
  dual_.place(state_.time);
  Transported<Vec3>& u = state_.velocity;
  flow_.set_targets();
  for_each(dual_.each_point(1), ImposeTargets<Vec3>{dual_.view(), velocity, u.targets, u.now});
  if (dual_.dimensions() == 2) u.now.upload_column(2, std::vector<double>(dual_.points().all));
  dual_.complete(u.now);
  u.old.assign(u.now);
  dual_.complete(state_.pressure);
  dual_.take_gradient(velocity, u.now, u.gradient);
  dual_.take_gradient(pressure, state_.pressure, state_.pressure_gradient);
  state_.flux_velocity.assign(u.now);
  state_.flux_pressure.assign(state_.pressure);
  state_.flux_pressure_gradient.assign(state_.pressure_gradient);
  flow_.take_mass_fluxes();
  scalars_.start();
  scalars_.find_wall_distance();
  scalars_.take_eddy_viscosity();
  atmosphere_.measure(0);
  atmosphere_.apply_wall_model();
  if (settings_.boundary_layer.wall_model)
    atmosphere_.measure(0);  // Now with the friction velocity.
}

void Solver::resume() {
  dual_.place(state_.time);
  for (const NamedField& named : saved_fields()) dual_.halo().fill(*named.field);
  flow_.take_mass_fluxes();
  scalars_.set_targets();
}

std::vector<NamedField> Solver::saved_fields() {
  std::vector<NamedField> fields = state_.saved_fields();
  Poisson::Memory& memory = poisson().memory();
  if (!memory.roles.empty()) fields.push_back({"multigrid_roles", &memory.roles, true});
  if (!memory.mobility.empty()) fields.push_back({"multigrid_mobility", &memory.mobility, true});
  return fields;
}

Snapshot Solver::snapshot() const {
  return {dual_.view(),
          settings_.fluid,
          state_.time,
          state_.step.dt,
          state_.velocity.now,
          state_.velocity.gradient,
          state_.pressure,
          state_.eddy_viscosity,
          state_.scalars[enthalpy].now,
          state_.scalars[turbulent_ke].now,
          dual_.positions_at_rest(),
          state_.wall_force,
          dual_.iblank()};
}

void Solver::choose_step() {
  const TimeSettings& time = settings_.time;
  const double earlier = state_.step.dt;
  const double dt = time.is_adaptive
                        ? earlier * std::clamp(time.courant / courant_number(),
                                               1 / time.change_factor, time.change_factor)
                        : time.dt;
  if (!(state_.time + dt > state_.time) || !std::isfinite(state_.time + dt)) {
    throw Error(Status::solution_failed, fmt::format("the time step has become {}", dt),
                dt > 1 ? "Nothing moves, so the Courant number sets no limit. Use a fixed step."
                       : "The velocity has probably diverged. Lower target_courant.");
  }
  const double ratio = dt / earlier;
  state_.step =
      time.is_second_order && state_.has_stepped
          ? TimeStep{dt, (1 + 2 * ratio) / (1 + ratio), -(1 + ratio), ratio * ratio / (1 + ratio)}
          : TimeStep{dt};
  state_.has_stepped = true;
  state_.time += dt;
  ++state_.step_number;
}

void Solver::complete_fringes() {
  if (dual_.overset() == nullptr) return;
  dual_.complete(state_.velocity.now);
  dual_.complete(state_.pressure);
  for (Transported<double>& scalar : state_.scalars) dual_.complete(scalar.now);
}

/// A flow can grow without bound for long before a solve fails. Its residuals grow with it, so it
/// is enough to look when they reach a new decade. A steady case may take huge steps from the
/// start.
void Solver::require_bounded(double norm) {
  if (norm <= 10 * norm_at_last_look_) return;
  norm_at_last_look_ = norm;
  const double courant = courant_number();
  if (!most_courant_) most_courant_ = std::max(1e10, 1e6 * courant);
  if (courant > *most_courant_) {
    throw Error(Status::solution_failed,
                fmt::format("the flow has diverged: its Courant number is {:.3g}", courant),
                divergence_remedy);
  }
}

double Solver::step() {
  choose_step();
  state_.velocity.shift_levels();
  for (Transported<double>& scalar : state_.scalars) scalar.shift_levels();
  dual_.place(state_.time);
  if (dual_.moves() && dual_.overset() != nullptr) scalars_.find_wall_distance();
  flow_.set_targets();
  atmosphere_.force();

  Array<double, unknown_count> first_norms{};
  double sum = 0;
  int equations = 0;
  bool has_converged = false;
  for (int outer = 0; outer < settings_.outer_iterations && !has_converged; ++outer) {
    complete_fringes();
    sum = wall_distance_norm_;
    equations = settings_.has(System::Kind::wall_distance) ? 1 : 0;
    has_converged = true;
    for (const System& system : settings_.systems) {
      if (system.kind == System::Kind::wall_distance) continue;
      if (system.kind == System::Kind::flow) scalars_.take_eddy_viscosity();
      for (int inner = 0; inner < system.iterations; ++inner) {
        system.kind == System::Kind::flow ? flow_.iterate(system, outer + inner == 0)
                                          : scalars_.iterate(system);
      }
      for (const Unknown unknown : unknowns_of(system.kind)) {
        const double norm = records_[unknown].norm / std::sqrt(nodes_);
        if (outer == 0) first_norms[unknown] = max(norm, DBL_EPSILON);
        has_converged = has_converged && norm < system.tolerance * first_norms[unknown];
        sum += norm;
        ++equations;
      }
      if (system.kind == System::Kind::flow) has_converged = has_converged && flow_.may_end_step();
    }
  }
  atmosphere_.measure(state_.step.dt);
  require_bounded(sum);
  return sum / equations;
}

}  // namespace keel::wind
