// Global Gaussian grids, and the truncations that they can hold.
#pragma once

#include <string>
#include <vector>

#include "keel/runtime/portability.hpp"

namespace keel::spectral {

inline constexpr int highest_truncation = 15999;

/// The number of real values in a field of this triangular truncation.
constexpr Index spectral_size(int truncation) { return Index{truncation + 1} * (truncation + 2); }

/// Where, in a whole field, the real part of the coefficient of degree n and order m lies.
constexpr Index spectral_index(int truncation, int n, int m) {
  return Index{m} * (2 * truncation + 3 - m) + 2 * (n - m);
}

/// Rings of equally spaced points at the Gaussian latitudes, numbered from north to south.
/// Each ring starts at longitude 0 and runs east.
class Grid {
 public:
  /// Takes each ring's number of points (`pl`). The two hemispheres must mirror each other.
  explicit Grid(std::vector<int> ring_lengths);

  static Grid octahedral(int rings_per_hemisphere);
  static Grid regular(int rings_per_hemisphere);

  /// O<N> or F<N>, such as O1280.
  static Grid named(const std::string& name);

  /// O<N>, F<N>, or N<N> for any other reduced grid.
  std::string name() const;

  int rings() const { return static_cast<int>(lengths_.size()); }
  const std::vector<int>& ring_lengths() const { return lengths_; }
  Index points() const { return starts_.back(); }
  Index first_point(int ring) const { return starts_[ring]; }
  int ring_of(Index point) const;
  bool is_regular() const;
  bool is_octahedral() const;

  /// The highest zonal wavenumber that each ring carries. Refuses a truncation that is too high.
  std::vector<int> highest_waves(int truncation) const;

  friend bool operator==(const Grid&, const Grid&) = default;

 private:
  std::vector<int> lengths_;
  std::vector<Index> starts_;
};

struct Latitude {
  double sine;
  double cosine;
  double weight;  ///< Of Gaussian quadrature. Those of all rings sum to 1.

  double degrees() const;
};

/// From north to south.
std::vector<Latitude> gaussian_latitudes(int rings);
Latitude northernmost_latitude(int rings);

}  // namespace keel::spectral
