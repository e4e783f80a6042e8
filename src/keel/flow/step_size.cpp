#include "keel/flow/step_size.hpp"

#include <algorithm>
#include <cmath>

#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

constexpr double negligible = 1e-8;

Error no_first_step() {
  return {
      Status::bad_input,
      "the fluid is at rest and no force acts on it, so nothing sets the size of the first step",
      "Give ns.init_dt or ns.fixed_dt."};
}

/// Whether the keys alone show that nothing moves or pushes the fluid at the start.
bool starts_at_rest(const Settings& settings) {
  using enum Problem;
  const InitialSettings& initial = settings.initial;
  const bool is_uniform =
      std::ranges::count(std::array{heavy_drop, density_jump, uniform_stream, hot_spot},
                         initial.problem) > 0;
  if (settings.physics.gravity != 0 || settings.physics.has_temperature ||
      (initial.problem != rest && !is_uniform))
    return false;
  for (int d = 0; d < settings.domain.dimensions; ++d) {
    if (initial.formulas[d] || (is_uniform && initial.velocity[d] != 0)) return false;
    for (const Boundary& side : settings.boundaries[d]) {
      if (side.velocity[d].formula || side.velocity[d].constant != 0) return false;
    }
  }
  return true;
}

/// The Courant number of a step of length 1.
double crossing_rate(const Grid& grid, const Extremes& extremes, const Real3& given) {
  const Settings& settings = grid.settings();
  double rate = 0;
  for (int d = 0; d < settings.domain.dimensions; ++d) {
    rate = std::max(rate,
                    settings.refinement.subcycles
                        ? std::max(extremes.speed[d], given[d]) / settings.domain.spacing(d)
                        : std::max(extremes.crossing_rate[d], given[d] / grid.finest_widths()[d]));
  }
  return rate;
}

/// Infinite if nothing accelerates.
double forced_limit(const Grid& grid, int axis, double acceleration) {
  const Settings& settings = grid.settings();
  const double width =
      settings.refinement.subcycles ? settings.domain.spacing(axis) : grid.finest_widths()[axis];
  return settings.time.cfl * std::sqrt(2 * width / acceleration);
}

/// A tenth of the time in which diffusion crosses the domain. Crank-Nicolson reverses what decays
/// within a step, and a slow flow's Courant limit allows far longer ones.
double diffusive_limit(const Settings& settings, double least_density) {
  const Physics& physics = settings.physics;
  double diffusivity =
      std::max(physics.viscosity, physics.has_temperature ? physics.conductivity : 0) /
      least_density;
  // A tracer may take the whole of its time, as it does in IAMR's own decks.
  for (const Tracer& tracer : physics.tracers)
    diffusivity = std::max(diffusivity,
                           0.1 * tracer.diffusivity / (tracer.is_conservative ? least_density : 1));
  double side = HUGE_VAL;
  for (int d = 0; d < settings.domain.dimensions; ++d)
    side = std::min(side, settings.domain.upper[d] - settings.domain.lower[d]);
  return 0.01 * side * side / diffusivity;
}

/// What the deck asks for in the present state, before any limit on growth.
double wanted_dt(Grid& grid, const Extremes& extremes, const Clock& clock) {
  const Settings& settings = grid.settings();
  const TimeSettings& time = settings.time;
  const int dimensions = settings.domain.dimensions;
  // A step that the deck gives may exceed its Courant number, but not 1.
  const double stable = clock.step == 0 ? advective_limit(grid, extremes) / time.cfl : HUGE_VAL;
  if (time.fixed_dt > 0) return std::min(time.fixed_dt, stable);

  double dt = std::min(time.cfl / crossing_rate(grid, extremes, {}),
                       forced_limit(grid, dimensions - 1, extremes.buoyancy));
  for (int d = 0; d < dimensions; ++d)
    dt = std::min(dt, forced_limit(grid, d, extremes.acceleration[d]));
  if (is_still(extremes) &&
      *std::max_element(extremes.acceleration.begin(), extremes.acceleration.end()) <= negligible) {
    if (time.init_dt > 0 || clock.dt > 0)
      return std::min({dt, stable, time.init_dt > 0 ? time.init_dt : clock.dt});
    throw no_first_step();
  }
  if (clock.step > 0) return dt;
  // A first state that hardly moves says nothing of the walls and the diffusion that will drive it.
  return std::min(
      {dt, time.cfl * stable,
       time.init_dt > 0 ? time.init_dt : diffusive_limit(settings, extremes.least_density)});
}

/// The Courant limit of the sides' speeds, at `samples` times up to the end of a step.
double limit_of_sides(Grid& grid, double start, double dt, int samples) {
  double limit = HUGE_VAL;
  for (int n = 1; n < samples && dt <= limit; n += 2) {
    grid.sides().set_times(start + dt * n / samples, start + dt * (n + 1) / samples);
    limit = std::min(limit, advective_limit(grid, {}));
  }
  return limit;
}

}  // namespace

bool is_still(const Extremes& extremes) { return extremes.largest_speed() <= negligible; }

double advective_limit(Grid& grid, const Extremes& extremes) {
  return grid.settings().time.cfl /
         ranks::max(crossing_rate(grid, extremes, grid.sides().speeds()));
}

void require_first_step(const Settings& settings) {
  if (settings.time.fixed_dt <= 0 && settings.time.init_dt <= 0 && starts_at_rest(settings))
    throw no_first_step();
}

double next_dt(Grid& grid, const Extremes& extremes, const Clock& clock) {
  const TimeSettings& time = grid.settings().time;
  const double wanted = wanted_dt(grid, extremes, clock);
  const double grown = time.fixed_dt > 0 ? HUGE_VAL : time.change_max * clock.dt;
  double dt =
      clock.step == 0 ? time.init_shrink * wanted : std::min({wanted, clock.earlier_limit, grown});
  if (!grid.sides().depend_on_time()) return dt;

  // The state says nothing of what the sides are about to do, and the first step may span many of
  // their periods. Their formulas need not hold beyond the end.
  const int samples = clock.step == 0 ? 34 : 2;
  const double remaining = std::max(0.0, time.end_after({0, clock.time}).time - clock.time);
  for (;;) {
    const double span = std::min(dt, remaining);
    const double limit = limit_of_sides(grid, clock.time, span, samples);
    if (span <= limit) break;
    dt = std::max(0.95 * limit, span / 2);
  }
  grid.sides().set_times(clock.time, clock.time);
  return dt;
}

double step_towards(double remaining, double dt) {
  constexpr double most_shortened = 8;
  constexpr double slack = 1e-4;
  const double steps = std::ceil(remaining / dt - slack);
  if (steps <= 1) return remaining;
  return steps > most_shortened || steps - remaining / dt < slack ? dt : remaining / steps;
}

}  // namespace keel::flow
