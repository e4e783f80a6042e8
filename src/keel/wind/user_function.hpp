// The named functions that decks may give for initial values, inflows and exact solutions.
#pragma once

#include <cmath>

#include "keel/runtime/array.hpp"
#include "keel/wind/tensor.hpp"

namespace keel::wind {

/// A vector in space and time. A scalar is its first component.
struct UserFunction {
  enum class Kind {
    constant,
    taylor_velocity,
    taylor_pressure,
    taylor_pressure_gradient,
    boundary_layer_perturbation,
    power_law,
    taylor_green_velocity,
    taylor_green_pressure,
  };

  static constexpr int most_parameters = 9;

  Kind kind = Kind::constant;
  Array<double, most_parameters> parameters{};

  static UserFunction constant(const Vec3& value) {
    return {Kind::constant, {{value.x, value.y, value.z}}};
  }

  KEEL_HD Vec3 operator()(const Vec3& at, double time) const {
    using std::cos, std::sin;
    const Array<double, most_parameters>& p = parameters;
    switch (kind) {
      case Kind::constant:
        return {p[0], p[1], p[2]};
      case Kind::boundary_layer_perturbation: {
        const double height = max(at.z, 0.0) / p[3];
        const double bump = p[0] * height * std::exp(1 - height);
        return {p[4] * min(std::pow(height / 5, 1.0 / 7), 1.0) +
                    bump * cos(p[1] * at.x) * cos(p[2] * at.y),
                bump * p[1] / p[2] * sin(p[1] * at.x) * sin(p[2] * at.y), 0};
      }
      case Kind::power_law:
        return power_law(at);
      case Kind::taylor_green_velocity:
        return cos(at.z) * Vec3{sin(at.x) * cos(at.y), -cos(at.x) * sin(at.y), 0};
      case Kind::taylor_green_pressure:
        return {1 + (cos(2 * at.x) + cos(2 * at.y)) * (cos(2 * at.z) + 2) / 16, 0, 0};
      default:
        return taylor_vortex(at, time);
    }
  }

 private:
  /// Exact for a density of 1 and a viscosity of 0.001.
  KEEL_HD Vec3 taylor_vortex(const Vec3& at, double time) const {
    using std::cos, std::sin;
    constexpr double pi = 3.14159265358979323846;
    constexpr double viscosity = 0.001;
    const double a = pi * (at.x - time);
    const double b = pi * (at.y - time);
    const double decay = std::exp(-2 * pi * pi * viscosity * time);
    if (kind == Kind::taylor_velocity)
      return {1 - decay * cos(a) * sin(b), 1 + decay * sin(a) * cos(b), 0};
    if (kind == Kind::taylor_pressure)
      return {-decay * decay * (cos(2 * a) + cos(2 * b)) / 4, 0, 0};
    return (decay * decay * pi / 2) * Vec3{sin(2 * a), sin(2 * b), 0};
  }

  /// The parameters are the axis, the ground's place on it, a height, the exponent, the velocity at
  /// that height, and the least and the greatest speed.
  KEEL_HD Vec3 power_law(const Vec3& at) const {
    const Array<double, most_parameters>& p = parameters;
    const Vec3 reference{p[4], p[5], p[6]};
    const double height = at[static_cast<int>(p[0])] - p[1];
    const double speed = height > 0 ? length(reference) * std::pow(height / p[2], p[3]) : 0;
    return min(max(speed, p[7]), p[8]) * unit(reference);
  }
};

}  // namespace keel::wind
