// Random fields, and what the exact sums make of them.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "keel/runtime/ranks.hpp"
#include "keel/spectral/direct_sum.hpp"
#include "keel/spectral/transform.hpp"
#include "support/support.hpp"

namespace keel::test {

using namespace spectral;

/// Values in [-1, 1] that a float holds exactly.
template <class Real>
std::vector<Real> random_values(Index count, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<Real> values(count);
  for (Real& value : values) value = std::uniform_real_distribution<float>(-1, 1)(engine);
  return values;
}

/// The largest difference, relative to the largest expected value. NaN counts as infinite.
template <class Found, class Expected>
double relative_error(const Found& found, const Expected& expected) {
  double error = found.size() == expected.size() ? 0 : HUGE_VAL;
  double size = 1e-300;
  for (std::size_t i = 0; i < std::min(found.size(), expected.size()); ++i) {
    const double difference = std::abs(1.0 * found[i] - expected[i]);
    error = std::isnan(difference) ? HUGE_VAL : std::max(error, difference);
    size = std::max<double>(size, std::abs(expected[i]));
  }
  return error / size;
}

/// A reduced grid whose rings have odd, prime and smooth lengths, which do not always grow.
inline Grid ragged_grid() {
  std::vector<int> lengths{1, 2, 7, 20, 27, 22, 37, 45, 44, 52, 61, 64, 67, 75, 68, 77};
  const std::vector<int> southern(lengths.rbegin(), lengths.rend());
  lengths.insert(lengths.end(), southern.begin(), southern.end());
  return Grid(lengths);
}

inline constexpr Extras all_extras{true, true, true};

/// This rank's share of `levels` fields each of vorticity, divergence and a scalar, on the host,
/// with room for all that the inverse makes of them.
template <class Real>
struct Sample {
  Sample(const Grid& grid, int truncation, int level_count, const TransformOptions& options = {})
      : transform(grid, truncation, options),
        levels(level_count),
        whole(random_values<Real>(spectral_size(truncation) * 3 * levels, 1)),
        points(transform.points() * 9 * levels, NAN) {
    const Index row = 3 * levels;
    std::fill_n(whole.begin(), 2 * levels, 0);
    for (int n = 0; n <= truncation; ++n) std::fill_n(&whole[(2 * n + 1) * row], row, 0);
    for (const int m : transform.distribution().waves(ranks::rank())) {
      const auto first = whole.begin() + spectral_index(truncation, m, m) * row;
      coefficients.insert(coefficients.end(), first, first + 2 * (truncation + 1 - m) * row);
    }
  }

  Spectra<Real> spectra_in(Memory<Real> memory) const {
    const SpectralFields<Real> all{memory, 3 * levels};
    return {all.slice(0, levels), all.slice(levels, levels), all.slice(2 * levels, levels)};
  }

  Grids<Real> grids_in(Memory<Real> memory) const {
    return Grids<Real>::packed({memory, 9 * levels, std::max<Index>(1, transform.points())}, levels,
                               levels, all_extras);
  }

  Spectra<Real> spectra() { return spectra_in(coefficients); }
  Grids<Real> grids() { return grids_in(points); }

  /// The largest error of any kind of grid field, on every `ring_step`th ring.
  double inverse_error(int ring_step = 1, int point_step = 1) const {
    const Grid& grid = transform.distribution().grid();
    const int truncation = transform.distribution().truncation();
    const Interval mine = transform.distribution().points(ranks::rank());
    const std::vector<Latitude> latitudes = gaussian_latitudes(grid.rings());
    const std::vector<int> highest = grid.highest_waves(truncation);
    const auto of_field = [&](int field) {
      return [&, field](int n, int m) {
        const Index at = spectral_index(truncation, n, m) * 3 * levels + field;
        return std::complex<double>(whole[at], whole[at + 3 * levels]);
      };
    };
    std::array<std::vector<double>, 9> found;
    std::array<std::vector<double>, 9> exact;
    for (int ring = 0; ring < grid.rings(); ring += ring_step) {
      for (int level = 0; level < levels; ++level) {
        const DirectSum sum(latitudes[ring], truncation, highest[ring], earth_radius,
                            of_field(level), of_field(levels + level),
                            of_field(2 * levels + level));
        for (int point = 0; point < grid.ring_lengths()[ring]; point += point_step) {
          const Index local = grid.first_point(ring) + point - mine.first;
          if (local < 0 || local >= mine.size()) continue;
          const auto values = sum.at(point, grid.ring_lengths()[ring]);
          for (int group = 0; group < 9; ++group) {
            exact[group].push_back(values[group]);
            found[group].push_back(points[(group * levels + level) * mine.size() + local]);
          }
        }
      }
    }
    double error = 0;
    for (int group = 0; group < 9; ++group)
      error = std::max(error, relative_error(found[group], exact[group]));
    return error;
  }

  Transform<Real> transform;
  int levels;
  std::vector<Real> whole;
  std::vector<Real> coefficients;
  std::vector<Real> points;
};

}  // namespace keel::test
