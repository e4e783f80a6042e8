#include "keel/flow/stepper.hpp"

#include <fmt/core.h>

#include "keel/flow/advection.hpp"
#include "keel/flow/cell_updates.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {

Stepper::Stepper(Grid& grid)
    : grid_(grid),
      equations_(grid),
      couplings_(grid, equations_),
      projection_(grid, equations_, couplings_),
      diffusion_(grid, equations_),
      survey_(grid) {}

void Stepper::assign() {
  equations_.assign();
  ranks::together([&] {
    couplings_.assign();
    projection_.assign();
    diffusion_.assign();
    faces_.reset(grid_.shape().face_count());
  });
}

void Stepper::check_state(bool has_change) {
  extremes_ = survey_.extremes(has_change);
  if (extremes_.unsound == 0) return;
  throw Error(Status::solution_failed,
              fmt::format("the solution failed {}: {}", equations_.occasion(),
                          survey_.describe_unsound(extremes_)),
              "Values must be finite, and density and temperature positive. Lower ns.cfl or "
              "ns.fixed_dt, refine the mesh there, or set ns.do_denminmax = 1.");
}

void Stepper::adopt_state(double time) {
  grid_.sides().set_times(time, time);
  grid_.state().fill_halo();
  check_state(false);
  has_uniform_density_ = extremes_.least_density == extremes_.most_density &&
                         grid_.fields().temperature == Fields::absent &&
                         grid_.sides().admits_only(extremes_.least_density);
}

/// For the scale of rounding errors.
double Stepper::largest_speed(double dt) const {
  return extremes_.largest_speed() + dt * std::abs(grid_.settings().physics.gravity);
}

NodalProjection::Problem Stepper::projection_problem(double dt) const {
  return {.dt = dt,
          .uniform_density =
              has_uniform_density_ ? std::optional(extremes_.least_density) : std::nullopt,
          .typical_density = std::sqrt(extremes_.least_density * extremes_.most_density),
          .largest_speed = largest_speed(dt)};
}

/// In a closed domain the fluid as a whole cannot expand, so the mean is taken out.
void Stepper::find_expansion(Sheet& sheet, double progress, double rate) {
  const Fields& fields = grid_.fields();
  if (fields.expansion == Fields::absent) return;
  const bool conducts = (diffusion_.components() >> fields.temperature & 1) != 0;
  if (grid_.walls().exist()) sheet.fill_halo();
  if (conducts) diffusion_.find_term(fields.temperature, sheet, progress);
  set_expansion(grid_, sheet, rate, conducts);
  if (grid_.sides().has_outflow()) return;
  const Totals totals = survey_.totals(sheet);
  const double mean = totals.expansion / totals.volume;
  add_to_component(grid_, sheet, fields.expansion, -mean);
  add_to_component(grid_, sheet, fields.expansion + 1, -rate * mean);
}

void Stepper::project_initial_state(double time) {
  const Settings& settings = grid_.settings();
  const Fields& fields = grid_.fields();
  adopt_state(time);
  copy_components(grid_, grid_.next(), grid_.state(), 0, fields.count);
  redistributor_.redistribute(grid_, false, has_uniform_density_);
  grid_.advance();
  find_expansion(grid_.state(), 0, 0);
  copy_components(grid_, grid_.next(), grid_.state(), 0, fields.count);

  for (int pass = 0; pass < settings.method.initial_projections; ++pass) {
    projection_.project(
        {.uniform_density = 1, .largest_speed = largest_speed(0), .has_weight = false});
    zero(projection_.pressure());
  }
  copy_components(grid_, grid_.state(), grid_.next(), 0, fields.dimensions);

  if (settings.method.has_initial_pressure && settings.physics.gravity != 0) {
    set_next_velocity_to_gravity(grid_);
    NodalProjection::Problem at_rest = projection_problem(1);
    at_rest.largest_speed = std::abs(settings.physics.gravity);
    at_rest.is_at_rest = true;
    projection_.project(at_rest);
    copy_components(grid_, grid_.state(), grid_.next(), fields.pressure_gradient,
                    fields.dimensions);
  }
  adopt_state(time);
}

/// Beside a jump, the scheme undershoots by a small share of it, which can be more than all of the
/// light fluid. Such cells are filled up, and the heavy fluid as a whole pays for that.
void Stepper::keep_density_positive() {
  constexpr double harmless_ratio = 20;
  if (has_uniform_density_) return;
  const auto [least_entering, most_entering] = grid_.sides().densities();
  const double least = ranks::min(std::min(extremes_.least_density, least_entering));
  if (ranks::max(std::max(extremes_.most_density, most_entering)) < harmless_ratio * least) return;
  // Only heating can take the density below what there was.
  const double floor = grid_.fields().temperature == Fields::absent ? least : least / 2;
  const MassAbout mass = survey_.mass_about(grid_.next(), floor);
  if (mass.lacking > 0 && mass.lacking < mass.spare)
    raise_density(grid_, floor, 1 - mass.lacking / mass.spare);
}

void Stepper::find_next_state(double dt) {
  const Fields& fields = grid_.fields();
  const NodalProjection::Problem problem = projection_problem(dt);
  const AdvectionStep step{dt, diffusion_.components(), has_uniform_density_,
                           problem.largest_speed};

  diffusion_.find_terms();
  if (step.diffusing != 0) grid_.work().fill_halo();
  predict_face_velocities(grid_, step, faces_.view());
  if (has_uniform_density_) {
    couplings_.load(extremes_.least_density);
    copy_components(grid_, grid_.next(), grid_.state(), fields.density, 1);
  } else {
    couplings_.load({grid_.state().around(), grid_.state().around(), fields.density},
                    problem.typical_density);
  }
  predict_expansion(grid_, dt);
  project_faces(grid_, equations_, couplings_.couplings(), problem.largest_speed, faces_.view());
  grid_.work().fill_halo();

  advect(grid_, step, faces_.view());
  redistributor_.redistribute(grid_, fields.advects_momentum, has_uniform_density_);
  clip_to_neighbours(grid_, has_uniform_density_);
  keep_density_positive();
  for (int c = fields.advected - 1; c > fields.density; --c)
    diffusion_.diffuse(c, dt, extremes_, has_uniform_density_);
  find_expansion(grid_.next(), 1, 1 / dt);

  accelerate(grid_, dt, (step.diffusing & 1) != 0);
  for (int d = 0; d < fields.dimensions; ++d)
    diffusion_.diffuse(d, dt, extremes_, has_uniform_density_);
  projection_.project(problem);
}

void Stepper::iterate_pressure(double time, double dt) {
  const Fields& fields = grid_.fields();
  grid_.sides().set_times(time, time + dt);
  find_next_state(dt);
  copy_components(grid_, grid_.state(), grid_.next(), fields.pressure_gradient, fields.dimensions);
  if (fields.expansion != Fields::absent)
    copy_components(grid_, grid_.state(), grid_.next(), fields.expansion + 1, 1);
  grid_.state().fill_halo();
}

void Stepper::step(double time, double dt) {
  const Fields& fields = grid_.fields();
  grid_.sides().set_times(time, time + dt);
  find_next_state(dt);
  if (fields.averages != Fields::absent)
    copy_components(grid_, grid_.next(), grid_.state(), fields.averages, 2 * fields.dimensions);
  grid_.advance();
  check_state(grid_.settings().time.steady_tolerance.has_value());
}

}  // namespace keel::flow
