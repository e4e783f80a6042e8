#include "keel/spectral/distribution.hpp"

#include <algorithm>

namespace keel::spectral {

Distribution::Distribution(Grid grid, int truncation, int ranks, bool split_rings)
    : grid_(std::move(grid)), truncation_(truncation), waves_(ranks) {
  const std::vector<int> highest = grid_.highest_waves(truncation);
  const std::vector<Latitude> latitudes = gaussian_latitudes(grid_.rings());
  int stored = 0;
  for (int ring = 0; ring < pair_count(); ++ring) {
    stored = std::max(stored, highest[ring] + 1);
    pairs_.push_back({latitudes[ring], grid_.ring_lengths()[ring], highest[ring], stored});
  }
  std::ranges::reverse(pairs_);

  // Columns shorten as m rises, so dealing them back and forth evens the load.
  for (int m = 0; m <= truncation; ++m) {
    const int turn = m % (2 * ranks);
    waves_[std::min(turn, 2 * ranks - 1 - turn)].push_back(m);
  }

  const Index points = grid_.points();
  const auto nearest_ring = [&](Index point) {
    const int ring = grid_.ring_of(point);
    const bool in_second_half =
        ring < grid_.rings() && 2 * point > grid_.first_point(ring) + grid_.first_point(ring + 1);
    return ring + (in_second_half ? 1 : 0);
  };
  for (int rank = 0; rank <= ranks; ++rank) {
    const Index even = points / ranks * rank + std::min<Index>(rank, points % ranks);
    point_bounds_.push_back(split_rings ? even : grid_.first_point(nearest_ring(even)));
    pair_bounds_.push_back(nearest_ring(points / 2 + points / 2 * rank / ranks) - pair_count());
  }
}

Index Distribution::spectral_size(int rank) const {
  Index size = 0;
  for (const int m : waves_[rank]) size += 2 * (truncation_ + 1 - m);
  return size;
}

int Distribution::stored_waves(Index pair, int rank) const {
  const std::vector<int>& waves = waves_[rank];
  return static_cast<int>(std::ranges::lower_bound(waves, pairs_[pair].stored_waves) -
                          waves.begin());
}

Interval Distribution::northern_points(const Interval& pairs) const {
  return {grid_.first_point(pair_count() - pairs.end),
          grid_.first_point(pair_count() - pairs.first)};
}

Interval Distribution::southern_points(const Interval& pairs) const {
  return {grid_.first_point(pair_count() + pairs.first),
          grid_.first_point(pair_count() + pairs.end)};
}

}  // namespace keel::spectral
