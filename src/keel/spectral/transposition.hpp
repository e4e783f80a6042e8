// The two all-to-all exchanges of a transform on several ranks.
#pragma once

#include <vector>

#include "keel/runtime/exchange.hpp"
#include "keel/runtime/launch.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/spectral/distribution.hpp"
#include "keel/spectral/layout.hpp"

namespace keel::spectral {

/// Copies rows from the order in which they travel to their places, or back.
template <class Real>
struct PlaceRows {
  View<Parts<Real>> travelling;
  View<Parts<Real>> placed;
  View<const Index> places;
  int width;
  bool arriving;

  KEEL_HD void operator()(Index i) const {
    Parts<Real>& place = placed[places[i / width] * width + i % width];
    arriving ? place = travelling[i] : travelling[i] = place;
  }
};

/// Copies a run of points of each field.
template <class Real>
struct CopyPoints {
  GridView<const Real> from;
  int first_from;
  GridView<Real> to;
  int first_to;
  int points;

  KEEL_HD void operator()(Index i) const {
    const auto field = static_cast<int>(i / points);
    const auto point = static_cast<int>(i % points);
    to.values[to.offset(first_to + point, field)] =
        from.values[from.offset(first_from + point, field)];
  }
};

/// A plain [field][point] array as a grid of one block.
template <class T>
GridView<T> one_block(View<T> values, Index points) {
  return {values, Divisor(static_cast<int>(std::max<Index>(points, 1))), points, 0};
}

/// Every function is collective.
template <class Real>
class Transposition {
 public:
  Transposition(const Distribution& distribution, int rank);

  /// Between the waves of this rank's columns on all pairs, and all waves on this rank's pairs.
  void columns_to_pairs(View<Parts<Real>> of_columns, View<Parts<Real>> of_pairs, int fields);
  void pairs_to_columns(View<Parts<Real>> of_pairs, View<Parts<Real>> of_columns, int fields);

  /// Between the points of this rank's pairs, and its band of the grid.
  void pairs_to_band(const GridView<const Real>& of_pairs, const GridView<Real>& band, int fields);
  void band_to_pairs(const GridView<const Real>& band, const GridView<Real>& of_pairs, int fields);

 private:
  using Messages = std::vector<Exchange::Message>;

  void place_rows(View<Parts<Real>> of_pairs, int fields, bool arriving);
  void move_points(const GridView<const Real>& from, const Messages& sent, const GridView<Real>& to,
                   const Messages& received, int fields);

  // In rows or points of one field.
  Messages column_rows_;
  Messages pair_rows_;
  Messages pair_points_;
  Messages band_points_;

  Buffer<Index> places_{"places of exchanged rows"};
  Buffer<Parts<Real>> rows_{"exchanged waves"};
  Buffer<Real> outgoing_{"exchanged points"};
  Buffer<Real> incoming_{"exchanged points"};
  Exchange exchange_;
};

}  // namespace keel::spectral
