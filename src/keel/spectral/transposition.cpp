#include "keel/spectral/transposition.hpp"

#include <algorithm>

namespace keel::spectral {
namespace {

Index total_count(const std::vector<Exchange::Message>& messages) {
  Index count = 0;
  for (const auto& message : messages) count += message.count;
  return count;
}

}  // namespace

template <class Real>
Transposition<Real>::Transposition(const Distribution& distribution, int rank) {
  const Interval my_pairs = distribution.pairs(rank);
  std::vector<Index> places;
  Index column_rows = 0;
  for (int other = 0; other < distribution.ranks(); ++other) {
    const Index first_sent = column_rows;
    for (Index pair = distribution.pairs(other).first; pair < distribution.pairs(other).end;
         ++pair) {
      column_rows += distribution.stored_waves(pair, rank);
    }
    column_rows_.push_back({other, first_sent, column_rows - first_sent});

    const Index first_received = std::ssize(places);
    for (Index pair = my_pairs.first, first_row = 0; pair < my_pairs.end; ++pair) {
      const int count = distribution.stored_waves(pair, other);
      for (int i = 0; i < count; ++i) places.push_back(first_row + distribution.waves(other)[i]);
      first_row += distribution.pair(pair).stored_waves;
    }
    pair_rows_.push_back({other, first_received, std::ssize(places) - first_received});
  }
  places_.assign(places);

  // Calls `take` with each run that two ranks share: its place among the pairs' points and in the
  // band, and its length.
  const auto shared_runs = [&](int pairs_rank, int band_rank, const auto& take) {
    const Interval band = distribution.points(band_rank);
    const Interval pairs = distribution.pairs(pairs_rank);
    Index before = 0;
    for (const Interval& rings :
         {distribution.northern_points(pairs), distribution.southern_points(pairs)}) {
      const Interval both{std::max(rings.first, band.first), std::min(rings.end, band.end)};
      if (both.size() > 0)
        take(before + both.first - rings.first, both.first - band.first, both.size());
      before += rings.size();
    }
  };
  for (int other = 0; other < distribution.ranks(); ++other) {
    shared_runs(rank, other,
                [&](Index at, Index, Index count) { pair_points_.push_back({other, at, count}); });
    shared_runs(other, rank,
                [&](Index, Index at, Index count) { band_points_.push_back({other, at, count}); });
  }
}

template <class Real>
void Transposition<Real>::place_rows(View<Parts<Real>> of_pairs, int fields, bool arriving) {
  for_each({.count = rows_.size(), .bytes = 2 * rows_.size() * bytes_of<Parts<Real>>},
           PlaceRows<Real>{rows_.view(), of_pairs, places_.view(), row_width(fields), arriving});
}

template <class Real>
void Transposition<Real>::columns_to_pairs(View<Parts<Real>> of_columns, View<Parts<Real>> of_pairs,
                                           int fields) {
  const int width = row_width(fields);
  rows_.reset(places_.size() * width);
  exchange_.start(of_columns, column_rows_, rows_.view(), pair_rows_, width);
  exchange_.finish();
  place_rows(of_pairs, fields, true);
}

template <class Real>
void Transposition<Real>::pairs_to_columns(View<Parts<Real>> of_pairs, View<Parts<Real>> of_columns,
                                           int fields) {
  const int width = row_width(fields);
  rows_.reset(places_.size() * width);
  place_rows(of_pairs, fields, false);
  exchange_.start(rows_.view(), pair_rows_, of_columns, column_rows_, width);
  exchange_.finish();
}

/// A run travels as [field][point], at `fields` times its own offset.
template <class Real>
void Transposition<Real>::move_points(const GridView<const Real>& from, const Messages& sent,
                                      const GridView<Real>& to, const Messages& received,
                                      int fields) {
  const auto copy_run = [&](const CopyPoints<Real>& kernel) {
    const Index count = Index{kernel.points} * fields;
    for_each({.count = count, .bytes = 2 * count * bytes_of<Real>}, kernel);
  };
  outgoing_.reset(total_count(sent) * fields);
  incoming_.reset(total_count(received) * fields);
  for (const auto& [rank, offset, count] : sent) {
    copy_run({from, static_cast<int>(offset),
              one_block(outgoing_.view().sub(offset * fields, count * fields), count), 0,
              static_cast<int>(count)});
  }
  exchange_.start(outgoing_.view(), sent, incoming_.view(), received, fields);
  exchange_.finish();
  for (const auto& [rank, offset, count] : received) {
    copy_run({one_block<const Real>(incoming_.view().sub(offset * fields, count * fields), count),
              0, to, static_cast<int>(offset), static_cast<int>(count)});
  }
}

template <class Real>
void Transposition<Real>::pairs_to_band(const GridView<const Real>& of_pairs,
                                        const GridView<Real>& band, int fields) {
  move_points(of_pairs, pair_points_, band, band_points_, fields);
}

template <class Real>
void Transposition<Real>::band_to_pairs(const GridView<const Real>& band,
                                        const GridView<Real>& of_pairs, int fields) {
  move_points(band, band_points_, of_pairs, pair_points_, fields);
}

template class Transposition<float>;
template class Transposition<double>;

}  // namespace keel::spectral
