// Models of the kinematic viscosity of unresolved eddies, over (constant x cell width)^2.
#pragma once

#include "keel/runtime/array.hpp"
#include "keel/runtime/math.hpp"

namespace keel::flow {

/// Smagorinsky's: sqrt(2 S : S), where S is the rate of strain.
KEEL_INLINE double strain_rate(const Array<Real3, 3>& gradient) {
  double sum = 0;
  KEEL_UNROLL
  for (int i = 0; i < 9; ++i) {
    const double twice = gradient[i / 3][i % 3] + gradient[i % 3][i / 3];
    sum += twice * twice;
  }
  return sqrt(sum / 2);
}

/// That of Nicoud et al., Phys. Fluids 23 (2011), from the singular values of the gradient. It is 0
/// in two-dimensional flow, in pure shear and in pure expansion.
KEEL_INLINE double sigma_rate(const Array<Real3, 3>& gradient) {
  Array<Real3, 3> g{};
  KEEL_UNROLL
  for (int i = 0; i < 27; ++i)
    g[i / 9][i / 3 % 3] += gradient[i % 3][i / 9] * gradient[i % 3][i / 3 % 3];
  // The eigenvalues of this symmetric matrix, by the cosine formula.
  const double mean = (g[0][0] + g[1][1] + g[2][2]) / 3;
  double square = 0;
  KEEL_UNROLL
  for (int i = 0; i < 9; ++i) {
    if (i / 3 == i % 3) g[i / 3][i % 3] -= mean;
    square += g[i / 3][i % 3] * g[i / 3][i % 3];
  }
  const double radius = sqrt(square / 6);
  if (radius * radius * radius == 0) return 0;
  const double determinant = g[0][0] * (g[1][1] * g[2][2] - g[1][2] * g[1][2]) -
                             g[0][1] * (g[0][1] * g[2][2] - g[1][2] * g[0][2]) +
                             g[0][2] * (g[0][1] * g[1][2] - g[1][1] * g[0][2]);
  const double angle =
      std::acos(min(max(determinant / (2 * radius * radius * radius), -1.0), 1.0)) / 3;
  // The other two lie a third of a turn away on either side.
  constexpr double sine_of_third = 0.8660254037844386;
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const auto singular = [&](double share) { return sqrt(max(mean + 2 * radius * share, 0.0)); };
  const double largest = singular(cosine);
  const double middle = singular(sine_of_third * sine - cosine / 2);
  const double least = singular(-sine_of_third * sine - cosine / 2);
  return max(least * (largest - middle) * (middle - least) / (largest * largest), 0.0);
}

}  // namespace keel::flow
