// Which rank holds which zonal wavenumbers and which grid points.
#pragma once

#include <vector>

#include "keel/spectral/grid.hpp"

namespace keel::spectral {

/// The numbers from `first` up to, but without, `end`.
struct Interval {
  Index first = 0;
  Index end = 0;

  Index size() const { return end > first ? end - first : 0; }
};

/// A rank holds whole columns of equal m in spectral space, and one band of consecutive points in
/// grid space. In between it transforms a band of ring pairs: a northern ring and its mirror image,
/// numbered from the equator.
class Distribution {
 public:
  /// With `split_rings`, all ranks get nearly equal numbers of points; without, whole rings.
  Distribution(Grid grid, int truncation, int ranks, bool split_rings);

  const Grid& grid() const { return grid_; }
  int truncation() const { return truncation_; }
  int ranks() const { return static_cast<int>(waves_.size()); }

  /// A rank's zonal wavenumbers, in rising order. Its spectral arrays hold them in that order.
  const std::vector<int>& waves(int rank) const { return waves_[rank]; }

  /// The number of real values that a rank holds of each spectral field.
  Index spectral_size(int rank) const;

  Interval points(int rank) const { return {point_bounds_[rank], point_bounds_[rank + 1]}; }
  Interval pairs(int rank) const { return {pair_bounds_[rank], pair_bounds_[rank + 1]}; }

  struct Pair {
    Latitude latitude;  ///< Of the northern ring.
    int length;
    int highest_wave;
    int stored_waves;  ///< More than `highest_wave`, and never fewer than nearer the pole.
  };

  const Pair& pair(Index number) const { return pairs_[number]; }
  int pair_count() const { return grid_.rings() / 2; }

  /// How many of a rank's wavenumbers are stored for a pair.
  int stored_waves(Index pair, int rank) const;

  /// The points of the northern and of the southern rings of some pairs.
  Interval northern_points(const Interval& pairs) const;
  Interval southern_points(const Interval& pairs) const;

 private:
  Grid grid_;
  int truncation_;
  std::vector<Pair> pairs_;
  std::vector<std::vector<int>> waves_;
  std::vector<Index> point_bounds_;
  std::vector<Index> pair_bounds_;
};

}  // namespace keel::spectral
