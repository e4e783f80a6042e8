// The kernel that transforms rings of any length between points and zonal waves.
//
// A ring and its mirror image make one complex sequence. If its length is a multiple of 4, it is
// split into the four sequences of every fourth point. A sequence whose length has only small
// factors is transformed in place; any other becomes a convolution with a chirp (Bluestein's
// method), of a length that has only small factors. All of it happens in a team's scratch memory.
#pragma once

#include "keel/runtime/launch.hpp"
#include "keel/spectral/layout.hpp"

namespace keel::spectral {

/// The radix of a convolution's innermost pass, which also applies the filter.
inline constexpr int filter_radix = 16;

/// Tables keep 8 columns together, so that neighbouring threads read neighbouring factors and each
/// thread finds its own at fixed distances.
inline constexpr int table_columns = 8;

KEEL_INLINE constexpr int table_position(int rows, int row, int column) {
  return ((column >> 3) * rows + row) * table_columns + (column & 7);
}

struct FourierPass {
  int radix;
  int butterflies;
  Divisor stride;  ///< Between the elements of a butterfly.
  int twiddles;    ///< Where its factors start: a table with a column for each butterfly % stride.
};

KEEL_INLINE constexpr int slot_of(int element, int gaps_log2) {
  return element + (element >> gaps_log2);
}

/// How to transform the sequences of one ring length. Positions refer to FourierTables.
struct SequencePlan {
  int residues;  ///< 4 or 1: the number of sequences that a ring is split into.
  int length;
  int convolution;  ///< Its length, or 0 if none is needed.
  int nonzero;      ///< How many elements the first pass of a convolution reads.
  int first_pass;
  int passes;  ///< Without the filter's.
  int turns;   ///< exp(2 pi i j / ring length), up to half the sequence's length.
  int chirp;   ///< exp(pi i j^2 / length), or without a convolution a single 1.
  int filter;  ///< The conjugate chirp's transform: a table with a column for each butterfly.
  int order;   ///< Without a convolution: where the passes leave each result.

  /// A gap after every 16 elements keeps the filter's pass free of bank conflicts.
  KEEL_INLINE int gaps_log2() const { return convolution > 0 ? 4 : 31; }
  KEEL_INLINE int slot(int element) const { return slot_of(element, gaps_log2()); }
  KEEL_INLINE int slots() const { return convolution > 0 ? slot(convolution) : length; }
};

struct RingPair {
  SequencePlan plan;
  int north;  ///< The first point of each ring.
  int south;
  int highest_wave;
  int stored_waves;
  Index first_row;  ///< Of wavenumber 0, in the array of waves.
  double sine;
  double secant;
  double weight;  ///< Per point.
};

template <class Real>
struct FourierTables {
  View<const FourierPass> passes;
  View<const Complex<Real>> factors;
  View<const int> orders;
};

/// What a ring's waves are multiplied by, in either direction.
struct RingScaling {
  double factor = 1;
  int secants = 0;        ///< The power of 1 / cos(latitude).
  bool weighted = false;  ///< By the quadrature weight of a point.
  bool eastward = false;  ///< By i m on the way to points, and by -i m on the way back.
};

/// Each tile is some fields of one ring pair. In `waves`, the antisymmetric part is to be
/// multiplied by sin(latitude) on the way to points, and has been on the way back.
template <class Real>
struct TransformRings {
  static constexpr int team_size = sizeof(Real) == 4 ? 768 : 512;
  static constexpr int threads_per_unit = team_size;

  bool to_points;
  FourierTables<Real> tables;
  View<const RingPair> pairs;
  View<Parts<Real>> waves;  ///< [pair][wavenumber][field]
  GridView<Real> grid;
  RingScaling scaling;
  int fields;
  int sequences_log2;      ///< Per team.
  Divisor teams_per_pair;  ///< They take turns at the fields.
  int first_tile;

  View<Complex<Real>> overflow;  ///< If not empty, each team works in its share of this instead.
  int overflow_per_team;

  template <class Team>
  KEEL_INLINE void operator()(const Team& team) const;
};

}  // namespace keel::spectral
