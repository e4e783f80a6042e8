// The functions that the Legendre transform sums over, as kernels see them.
//
// For each m the basis is R(l) = P(m + 2l + 1, m) / mu, scaled so that two multiply-adds give the
// next one (after Ishioka's recurrence). The symmetric P are sums of two neighbouring R, so one
// matrix serves both parities. No table of it is kept: kernels start from stored seeds, one pair
// for each segment of 16 terms, and recompute the rest.
#pragma once

#include "keel/runtime/launch.hpp"
#include "keel/spectral/layout.hpp"

namespace keel::spectral {

inline constexpr int segment_terms = 16;

/// Ring pairs and terms are taken in groups of this many.
inline constexpr int pair_group = 8;

/// One zonal wavenumber of this rank.
struct Column {
  int m;
  int terms;         ///< Whole groups, enough to reach degree T + 1.
  int pairs;         ///< That store this wavenumber, counted from the equator.
  int seeded_pairs;  ///< Whole groups, that cover all pairs where a term is not negligible.
  int first_segment;
  Index first_value;  ///< In a spectral field.
  Index first_seed;
  double diagonal;  ///< R(0) / cos(latitude)^m.

  KEEL_INLINE int segments() const { return ceil_div(terms, segment_terms); }
  KEEL_INLINE Index first_term() const { return Index{first_segment} * segment_terms; }

  /// Where the seeds of a segment start: its first term for each pair, and then the term before.
  KEEL_INLINE Index seeds(int segment) const { return first_seed + 2 * segment * seeded_pairs; }
};

struct alignas(16) Segment {
  int column;
  int pairs;  ///< Nearer the pole its terms are negligible and its seeds zero. Rises with the
              ///< degree.
};

/// R(l + 1) = (slope mu^2 + offset) R(l) - R(l - 1).
struct alignas(16) Step {
  double slope;
  double offset;

  template <class V>
  KEEL_INLINE V factor(const V& sine_squared) const {
    return slope * sine_squared + offset;
  }
};

template <class V>
KEEL_INLINE void advance(const V& factor, V& current, V& previous) {
  const V next = factor * current - previous;
  previous = current;
  current = next;
}

/// With n = m + 2l and e(n) = sqrt((n^2 - m^2) / (4 n^2 - 1)): P(n + 1) = scale mu R(l).
struct TermFactors {
  double scale;
  double epsilon[2];  ///< e(n + 1) and e(n + 2).
};

struct LegendreBasis {
  int truncation;
  View<const Column> columns;
  View<const Segment> segments;
  View<const Step> steps;           ///< For each term of each segment.
  View<const TermFactors> factors;  ///< Likewise.
  View<const double> seeds;
  View<const double> sines_squared;  ///< Padded to whole groups.
  View<const int> first_rows;        ///< Of each pair, in the array of waves. Padded likewise.
};

/// Runs the recurrence once for each column and pack of pairs, and keeps the seeds.
struct SowSeeds {
  LegendreBasis basis;
  View<const double> cosines;
  View<double> seeds;

  KEEL_HD void operator()(Index i) const;
};

/// Some rows of one column's product: ring pairs on the way to waves, terms on the way back.
struct alignas(16) ProductTile {
  int column;
  int first_row;
  int begin;  ///< The part of the summed dimension that matters.
  int end;
};

inline constexpr int tile_rows = 64;

/// A few fields leave the tensor cores idle, so narrow tiles make room for more teams on a unit.
inline constexpr int narrow_tile = 32;
#ifdef KEEL_HIP
inline constexpr int wide_tile = 64;  // What fits 64 KiB of scratch memory.
#else
inline constexpr int wide_tile = 96;
#endif

/// The Legendre sums as matrix products on tensor cores, from `In` rows to `Out` rows.
template <class In, class Out, bool ToWaves, int Columns>
struct LegendreTiles {
  static constexpr int team_size = 128;
  static constexpr int threads_per_unit = Columns == narrow_tile ? 640 : 384;
  static constexpr int rows = tile_rows;
  static constexpr int columns = Columns;
  static constexpr int depth = 32;

  // The paddings spread a tensor core's operands over all banks.
  static constexpr int tile_pairs = ToWaves ? rows : depth;
  static constexpr int tile_terms = ToWaves ? depth : rows;
  struct Scratch {
    In inputs[2][depth][columns + 32 / sizeof(In)];
    Step steps[tile_terms];
    double seeds[tile_terms / segment_terms][2][tile_pairs];
    double sines_squared[tile_pairs];
    Segment segments[tile_terms / segment_terms];
    int next_rows[depth];
    double basis[tile_terms][tile_pairs + 4];
  };

  LegendreBasis basis;
  View<const ProductTile> tiles;
  View<const In> in;
  View<Out> out;
  int width;  ///< Of a row of `in` and of `out`.
  Divisor teams_per_tile;
  int columns_per_team;

  template <class Team>
  KEEL_INLINE void operator()(const Team& team) const;
};

}  // namespace keel::spectral
