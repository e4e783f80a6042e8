#include "keel/flow/initial_fields.hpp"

#include <cmath>
#include <numbers>

namespace keel::flow {
namespace {

using std::numbers::pi;

/// From the first value far below 0 to the second far above it.
double blend(const Array<double, 2>& values, double distance) {
  return values[0] + (values[1] - values[0]) / 2 * (1 + std::tanh(distance));
}

}  // namespace

InitialFields::InitialFields(const Settings& settings)
    : initial_(settings.initial),
      domain_(settings.domain),
      time_(settings.time.start_time),
      last_tracer_(static_cast<int>(settings.physics.tracers.size()) - 1),
      has_temperature_(settings.physics.has_temperature) {}

PointState InitialFields::operator()(Real3 position) const {
  if (domain_.dimensions < 3) position[2] = 0;
  PointState state = problem_at(position);
  const std::array fields{&state.velocity[0], &state.velocity[1], &state.velocity[2],
                          &state.density,     &state.tracers[0],  &state.tracers[1],
                          &state.temperature};
  for (std::size_t n = 0; n < fields.size(); ++n) {
    if (const auto& formula = initial_.formulas[n]) *fields[n] = (*formula)(position, time_);
  }
  return state;
}

PointState InitialFields::problem_at(const Real3& position) const {
  const auto [x, y, z] = position.values;
  const Real3& centre = initial_.blob_centre;
  const double width = initial_.interface_width;
  const double density = initial_.density;
  const double beyond =
      std::sqrt((x - centre[0]) * (x - centre[0]) + (y - centre[1]) * (y - centre[1]) +
                (z - centre[2]) * (z - centre[2])) -
      initial_.blob_radius;
  const double blob = beyond < 0 ? 1 : 0;
  const auto soft_blob = [&] { return blend({1, 0}, 25 * beyond / width); };

  switch (initial_.problem) {
    case Problem::rest:
      return {};
    case Problem::heavy_drop:
      return {initial_.velocity, blend({density, 1}, 30 * beyond / width), {blob, blob}};
    case Problem::density_jump:
      return {initial_.velocity,
              blend(initial_.densities, (x + 0.1) / width),
              {initial_.tracers[x <= -0.1 ? 0 : 1], soft_blob()}};
    case Problem::uniform_stream:
      return {initial_.velocity, density, {soft_blob(), 0}};
    case Problem::double_shear_layer: {
      const auto layers = [&](double across) {
        return std::tanh(30 * (0.5 - std::abs(across)) / width);
      };
      const Real3 velocity = initial_.direction == 0
                                 ? Real3{layers(y), 0.05 * std::sin(pi * x), 0}
                                 : Real3{-0.05 * std::sin(pi * y), layers(x), 0};
      return {velocity, density, {blob, 1}};
    }
    case Problem::hot_spot: {
      PointState state{
          initial_.velocity, blend({1 / density, 1}, 40 * beyond / width), {blob, blob}};
      // IAMR puts this into its last scalar, whatever that is.
      (has_temperature_ ? state.temperature : state.tracers[last_tracer_]) = 1 / state.density;
      return state;
    }
    case Problem::vortex_tube: {
      const double depth = 0.15 - std::hypot(y - 0.5, z - 0.5);
      const double kick = 0.05 * std::exp(-15 * ((x - 0.5) * (x - 0.5) + (y - 0.5) * (y - 0.5)));
      return {{std::tanh(depth / 0.0333), 0, kick}, density, {std::exp(-500 * depth * depth), 1}};
    }
    case Problem::convected_vortex:
      return convected_vortex(position);
    case Problem::rayleigh_taylor:
      return rayleigh_taylor(position);
    case Problem::taylor_green:
      return taylor_green(position);
  }
  return {};
}

PointState InitialFields::convected_vortex(const Real3& position) const {
  const double x = position[0] - initial_.vortex_centre[0];
  const double y = position[1] - initial_.vortex_centre[1];
  const double area = initial_.vortex_radius * initial_.vortex_radius;
  const double spin = initial_.vortex_strength / area * std::exp(-(x * x + y * y) / (2 * area));
  const double stream =
      initial_.mean_flow_direction < 0 ? -initial_.mean_flow_speed : initial_.mean_flow_speed;
  const std::array<Real3, 4> by_direction{{{0, 0, 0},
                                           {stream - y * spin, x * spin, 0},
                                           {x * spin, stream - y * spin, 0},
                                           {stream - y * spin, stream + x * spin, 0}}};
  return {by_direction[std::abs(initial_.mean_flow_direction)], initial_.density, {1, 1}};
}

PointState InitialFields::rayleigh_taylor(const Real3& position) const {
  const auto angle = [&](int axis, double phase) {
    return 2 * pi * (position[axis] / (domain_.upper[axis] - domain_.lower[axis]) + phase);
  };
  // The 3D amplitude and phases are random numbers that IAMR drew once.
  const double height = domain_.dimensions == 2
                            ? position[1] - 0.5 - 2 * initial_.perturbation * std::cos(angle(0, 0))
                            : position[2] - (domain_.lower[2] + domain_.upper[2]) / 2 +
                                  0.3088875067495436 * initial_.perturbation *
                                      std::sin(angle(0, 0.1556190326530211)) *
                                      std::sin(angle(1, 0.4196144025537369));
  const double distance = height / initial_.interface_width;
  return {{}, blend(initial_.densities, distance), {blend(initial_.tracers, distance), 1}};
}

PointState InitialFields::taylor_green(const Real3& position) const {
  Real3 cosine;
  Real3 double_cosine;
  for (int d = 0; d < 3; ++d) {
    cosine[d] = std::cos(2 * pi * initial_.wave_numbers[d] * position[d]);
    double_cosine[d] = 2 * cosine[d] * cosine[d] - 1;
  }
  const auto sine = [&](int d) {
    return std::sin(2 * pi * initial_.wave_numbers[d] * position[d]);
  };
  const double speed = initial_.velocity[0];
  // The tracer starts as the exact pressure.
  double pressure = initial_.density * speed * speed * (double_cosine[0] + double_cosine[1]) / 4;
  if (domain_.dimensions == 3) pressure *= (2 + double_cosine[2]) / 4;
  return {{speed * sine(0) * cosine[1] * cosine[2], -speed * cosine[0] * sine(1) * cosine[2], 0},
          initial_.density,
          {pressure, 1}};
}

}  // namespace keel::flow
