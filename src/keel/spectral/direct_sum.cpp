#include "keel/spectral/direct_sum.hpp"

#include <cmath>
#include <numbers>

namespace keel::spectral {

namespace {

/// The angle keeps the digits of whichever of the sine and the cosine is smaller.
long double angle_of(const Latitude& latitude) {
  return std::atan2(1.0L * latitude.sine, 1.0L * latitude.cosine);
}

long double epsilon_of(long double n, int m) {
  return std::sqrt((n - m) * (n + m) / (4 * n * n - 1));
}

}  // namespace

std::vector<long double> legendre_functions(const Latitude& latitude, int m, int highest_degree) {
  const long double sine = std::sin(angle_of(latitude));
  long double square = 1;
  for (int order = 1; order <= m; ++order) square *= 1 + 0.5L / order;
  std::vector<long double> p{std::sqrt(square) * std::pow(std::cos(angle_of(latitude)), m)};
  for (int n = m; n < highest_degree; ++n) {
    p.push_back((sine * p.back() - (n > m ? epsilon_of(n, m) * p[n - m - 1] : 0)) /
                epsilon_of(n + 1, m));
  }
  return p;
}

DirectSum::DirectSum(const Latitude& latitude, int highest_degree, int highest_wave, double radius,
                     const Coefficients& vorticity, const Coefficients& divergence,
                     const Coefficients& scalar) {
  using Wave = std::complex<long double>;
  const long double circle = radius * std::cos(angle_of(latitude));
  for (int m = 0; m <= highest_wave; ++m) {
    const std::vector<long double> functions = legendre_functions(latitude, m, highest_degree + 1);
    const Wave east(0, m / circle);
    Wave vo, d, u, v, f, f_north;
    for (int n = m; n <= highest_degree; ++n) {
      const long double p = functions[n - m];
      const long double from_below = n > m ? (n + 1) * epsilon_of(n, m) * functions[n - m - 1] : 0;
      const long double north =
          (from_below - n * epsilon_of(n + 1, m) * functions[n - m + 1]) / circle;
      const long double inverse_laplacian = n == 0 ? 0 : -1.0L * radius * radius / (n * (n + 1.0L));
      const Wave curl = vorticity(n, m);
      const Wave spread = divergence(n, m);
      const Wave value = scalar(n, m);
      vo += curl * p;
      d += spread * p;
      u += (spread * east * p - curl * north) * inverse_laplacian;
      v += (curl * east * p + spread * north) * inverse_laplacian;
      f += value * p;
      f_north += value * north;
    }
    waves_.push_back({vo, d, u, v, f, f_north, u * east, v * east, f * east});
  }
}

std::array<double, 9> DirectSum::at(int point, int ring_length) const {
  std::array<long double, 9> sums{};
  for (Index m = 0; m < std::ssize(waves_); ++m) {
    const long double turns = static_cast<long double>(m * point % ring_length) / ring_length;
    const auto phase =
        std::polar(m == 0 ? 1.0L : 2.0L, 2 * std::numbers::pi_v<long double> * turns);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += (waves_[m][i] * phase).real();
  }
  std::array<double, 9> values{};
  std::copy(sums.begin(), sums.end(), values.begin());
  return values;
}

}  // namespace keel::spectral
