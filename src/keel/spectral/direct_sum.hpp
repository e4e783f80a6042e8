// Spherical harmonics summed term by term in extended precision. This is slow, and shares no method
// with the transforms, which the benchmark and the tests check against it.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <vector>

#include "keel/spectral/grid.hpp"

namespace keel::spectral {

/// P(n, m) for n from m to `highest_degree`.
std::vector<long double> legendre_functions(const Latitude& latitude, int m, int highest_degree);

using Coefficients = std::function<std::complex<double>(int n, int m)>;

/// The fields of one level on one ring.
class DirectSum {
 public:
  /// Sums the degrees up to `highest_degree`, and the orders up to `highest_wave`.
  DirectSum(const Latitude& latitude, int highest_degree, int highest_wave, double radius,
            const Coefficients& vorticity, const Coefficients& divergence,
            const Coefficients& scalar);

  /// The values at one of a ring's points, in the order of the members of Grids.
  std::array<double, 9> at(int point, int ring_length) const;

 private:
  std::vector<std::array<std::complex<long double>, 9>> waves_;
};

}  // namespace keel::spectral
