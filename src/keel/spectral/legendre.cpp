#include "keel/spectral/legendre.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "keel/spectral/fair_order.hpp"
#include "keel/spectral/legendre_panels.hpp"

namespace keel::spectral {
namespace {

/// The logarithm of the factor by which P(n, m) has fallen between its turning point and a
/// latitude nearer the pole, in the WKB approximation.
double polar_decay(int n, int m, const Latitude& latitude) {
  const double degree = n + 0.5;
  const double excess = 1.0 * m * m - std::pow(degree * latitude.cosine, 2);
  if (excess <= 0) return 0;
  const double root = std::sqrt(excess) / latitude.sine;
  return m * std::atanh(root / m) - degree * std::atanh(root / degree);
}

/// The number of pairs, from the equator, that satisfy a condition which holds up to some pair.
template <class Condition>
int pairs_while(int count, const Condition& holds) {
  int low = 0;
  while (low < count) {
    const int middle = (low + count) / 2;
    holds(middle) ? low = middle + 1 : count = middle;
  }
  return low;
}

void fill_recurrence(int m, std::span<Step> steps, std::span<TermFactors> factors) {
  const auto epsilon = [m](long double n) {
    return std::sqrt((n - m) * (n + m) / (4 * n * n - 1));
  };
  long double scale = 1;
  long double previous_scale = 0;
  long double previous_coupling = 0;
  long double here = epsilon(m + 1);
  for (std::size_t l = 0; l < steps.size(); ++l) {
    // mu^2 P(n) = coupling P(n + 2) + (e(n)^2 + e(n + 1)^2) P(n) + previous coupling P(n - 2).
    const long double n = m + 2 * l + 1;
    const long double above = epsilon(n + 1);
    const long double next = epsilon(n + 2);
    const long double coupling = above * next;
    const long double next_scale = l == 0 ? 1 : previous_scale * previous_coupling / coupling;
    const long double slope = scale / (coupling * next_scale);
    steps[l] = {static_cast<double>(slope),
                static_cast<double>(-slope * (here * here + above * above))};
    factors[l] = {static_cast<double>(scale),
                  {static_cast<double>(here), static_cast<double>(above)}};
    previous_scale = std::exchange(scale, next_scale);
    previous_coupling = coupling;
    here = next;
  }
}

}  // namespace

Legendre::Legendre(const Distribution& distribution, int rank, double negligible, Walk walk)
    : truncation_(distribution.truncation()), walk_(walk) {
  std::vector<double> sines_squared(round_up(distribution.pair_count(), pair_group));
  std::vector<double> cosines(sines_squared.size());
  std::vector<int> first_rows(sines_squared.size());
  for (int pair = 0; pair < distribution.pair_count(); ++pair) {
    const Latitude& latitude = distribution.pair(pair).latitude;
    const long double sine = latitude.sine;
    const long double cosine = latitude.cosine;
    sines_squared[pair] = static_cast<double>(sine < cosine ? sine * sine : 1 - cosine * cosine);
    cosines[pair] = latitude.cosine;
    first_rows[pair] = checked_int(wave_rows_, "the number of zonal waves");
    wave_rows_ += distribution.stored_waves(pair, rank);
  }

  std::vector<Column> columns;
  std::vector<Segment> segments;
  std::vector<ProductTile> pair_tiles;
  std::vector<ProductTile> term_tiles;
  Index values = 0;
  Index seeds = 0;
  long double diagonal_squared = 1;
  int diagonal_order = 0;
  for (const int m : distribution.waves(rank)) {
    for (; diagonal_order < m; ++diagonal_order)
      diagonal_squared *= 1 + 0.5L / (diagonal_order + 1);
    const int number = static_cast<int>(columns.size());
    Column& column = columns.emplace_back(Column{
        .m = m,
        .terms = round_up((truncation_ + 1 - m) / 2 + 1, pair_group),
        .pairs = pairs_while(distribution.pair_count(),
                             [&](int pair) { return m < distribution.pair(pair).stored_waves; }),
        .first_segment = static_cast<int>(segments.size()),
        .first_value = values,
        .first_seed = seeds,
        .diagonal = static_cast<double>(std::sqrt(diagonal_squared * (2 * m + 3)))});
    values += 2 * (truncation_ + 1 - m);
    for (int segment = 1; segment <= column.segments(); ++segment) {
      const int degree = m + 2 * std::min(column.terms, segment * segment_terms);
      const int pairs = pairs_while(column.pairs, [&](int pair) {
        return polar_decay(degree, m, distribution.pair(pair).latitude) < -std::log(negligible);
      });
      segments.push_back({number, pairs});
    }
    column.seeded_pairs = round_up(segments.back().pairs, pair_group);
    seeds = column.seeds(column.segments());
    const auto pairs_of = [&](int term) {
      return segments[column.first_segment + std::min(term, column.terms - 1) / segment_terms]
          .pairs;
    };
    for (int row = 0, begin = 0; row < column.pairs; row += tile_rows) {
      while (begin < column.terms && pairs_of(begin) <= row) begin += segment_terms;
      pair_tiles.push_back({number, row, begin, column.terms});
    }
    for (int row = 0; row < column.terms; row += tile_rows) {
      term_tiles.push_back({number, row, 0, pairs_of(row + tile_rows - 1)});
    }
  }

  std::vector<Step> steps(segments.size() * segment_terms);
  std::vector<TermFactors> factors(steps.size());
#pragma omp parallel for schedule(dynamic) if (steps.size() > 20000)
  for (const Column& column : columns) {
    const std::size_t count = column.segments() * segment_terms;
    fill_recurrence(column.m, {&steps[column.first_term()], count},
                    {&factors[column.first_term()], count});
  }
  std::vector<int> order(columns.size());
  std::iota(order.begin(), order.end(), 0);

  columns_.assign(columns);
  segments_.assign(segments);
  steps_.assign(steps);
  factors_.assign(factors);
  sines_squared_.assign(sines_squared);
  first_rows_.assign(first_rows);
  pair_tiles_.assign(pair_tiles);
  term_tiles_.assign(term_tiles);
  column_order_.assign(in_fair_order(order));
  seeds_.reset(seeds);
  const Buffer<double> device_cosines("latitudes", cosines);
  for_each({.count = columns_.size() * device_cosines.size() / pack_size<double>(),
            .bytes = seeds * bytes_of<double>},
           SowSeeds{basis(), device_cosines.view(), seeds_.view()});
  wait_for_device();
}

LegendreBasis Legendre::basis() const {
  return {truncation_,     columns_.view(), segments_.view(),      steps_.view(),
          factors_.view(), seeds_.view(),   sines_squared_.view(), first_rows_.view()};
}

template <class In, class Out, bool ToWaves>
void Legendre::multiply(View<const Parts<In>> in, View<Parts<Out>> out, int fields) const {
  const int width = 4 * row_width(fields);
  const Index in_rows = ToWaves ? term_rows() : wave_rows();
  const Index out_rows = ToWaves ? wave_rows() : term_rows();
  const Index bytes =
      width * (in_rows * bytes_of<In> + out_rows * bytes_of<Out>)+seeds_.size() * bytes_of<double>;
  const auto from = in.template as<const In>();
  const auto to = out.template as<Out>();
  if (walk_ == Walk::panels) {
    return multiply_panels<In, Out, ToWaves>(basis(), column_order_.view(), from, to, width, bytes);
  }
  const View<const ProductTile> tiles = (ToWaves ? pair_tiles_ : term_tiles_).view();
  const auto launch = [&]<int Columns>() {
    using Kernel = LegendreTiles<In, Out, ToWaves, Columns>;
    const int teams = ceil_div(width, Columns);
    const int columns = round_up(ceil_div(width, teams), 32);
    for_each_tile({checked_int(tiles.size() * teams, "the number of tiles in a batch"), bytes,
                   bytes_of<typename Kernel::Scratch>},
                  Kernel{basis(), tiles, from, to, width, Divisor(teams), columns});
  };
  width <= narrow_tile ? launch.template operator()<narrow_tile>()
                       : launch.template operator()<wide_tile>();
}

template <class Real>
void Legendre::to_waves(View<const Parts<double>> terms, View<Parts<Real>> waves,
                        int fields) const {
  multiply<double, Real, true>(terms, waves, fields);
}

template <class Real>
void Legendre::to_terms(View<const Parts<Real>> waves, View<Parts<double>> terms,
                        int fields) const {
  multiply<Real, double, false>(waves, terms, fields);
}

template void Legendre::to_waves(View<const Parts<double>>, View<Parts<float>>, int) const;
template void Legendre::to_waves(View<const Parts<double>>, View<Parts<double>>, int) const;
template void Legendre::to_terms(View<const Parts<float>>, View<Parts<double>>, int) const;
template void Legendre::to_terms(View<const Parts<double>>, View<Parts<double>>, int) const;

}  // namespace keel::spectral
