#include "keel/runtime/kernel.hpp"
#include "keel/runtime/team_threads.hpp"
#include "keel/runtime/tensor_product.hpp"
#include "keel/spectral/legendre_basis.hpp"

namespace keel::spectral {

KEEL_HD inline void SowSeeds::operator()(Index i) const {
  using Values = Pack<double>;
  constexpr int width = lanes<double>;
  const Column column = basis.columns[i * width / cosines.size()];
  const int pair = static_cast<int>(i * width % cosines.size());
  if (pair >= column.seeded_pairs) return;

  // cos^m can be far below the smallest double, so it is carried times 2^400 to the power `debt`.
  constexpr double large = 0x1p400;
  const Values cosine = load(cosines, pair);
  Values current = 1;
  Values debt = 0;
  for (int bit = 14; bit >= 0; --bit) {
    current *= (column.m >> bit & 1) != 0 ? current * cosine : current;
    debt += debt;
    for (int twice = 0; twice < 2; ++twice) {
      debt += select(current < 1 / large, Values(1), Values(0));
      current *= select(current < 1 / large, Values(large), Values(1));
    }
  }
  current *= column.diagonal;
  Values previous = 0;
  const Values sine_squared = load(basis.sines_squared, pair);
  for (int number = 0; number < column.segments(); ++number) {
    const double pairs = basis.segments[column.first_segment + number].pairs;
    const auto matters = lane_numbers<double>() + pair < pairs && debt < 2;
    const Values scale = select(matters, select(debt > 0, Values(1 / large), Values(1)), Values(0));
    store(seeds, column.seeds(number) + pair, current * scale);
    store(seeds, column.seeds(number) + column.seeded_pairs + pair, previous * scale);
    for (int l = number * segment_terms; l < (number + 1) * segment_terms; ++l)
      advance(basis.steps[column.first_term() + l].factor(sine_squared), current, previous);
    const auto repays = debt > 0 && abs(current) > 1;
    const Values factor = select(repays, Values(1 / large), Values(1));
    current *= factor;
    previous *= factor;
    debt -= select(repays, Values(1), Values(0));
  }
}

/// One team's product. It walks the summed dimension in slabs: while the next slab of the input is
/// on its way, each thread recomputes one segment of the basis for one pair, and all multiply.
template <class In, class Out, bool ToWaves, int Columns>
struct TileProduct {
  using Kernel = LegendreTiles<In, Out, ToWaves, Columns>;
  static constexpr int column_tiles = Kernel::columns / 32;
  using Product = TensorProduct<Kernel::rows / 16, column_tiles>;
  static constexpr int groups = Kernel::team_size / Product::group_size;

  static constexpr int row_tiles = Kernel::rows / Product::tile_rows;
  static constexpr int fetchers_per_row = 8;
  static constexpr int rows_per_fetch = Kernel::team_size / fetchers_per_row;
  static constexpr int fetches = Kernel::depth / rows_per_fetch;

  struct Thread {
    Product product;
    Array<int, fetches> next_rows;  ///< Of the inputs that it fetches.
    int reach;
  };

  const Kernel& kernel;
  typename Kernel::Scratch& scratch;
  ProductTile tile;
  Column column;
  int first_column;
  int columns;

  KEEL_INLINE int first_pair(int slab) const { return ToWaves ? tile.first_row : slab; }
  KEEL_INLINE int first_term(int slab) const { return ToWaves ? slab : tile.first_row; }

  /// Rows past the end count as the last. Nothing is multiplied by them but zero.
  KEEL_INLINE int row_of(bool of_terms, int number) const {
    return of_terms ? column.first_segment * segment_terms + min(number, column.terms - 1)
                    : kernel.basis.first_rows[min(number, column.pairs - 1)];
  }

  KEEL_INLINE Index first_value(bool of_terms, int row) const {
    return Index{row + (of_terms ? 0 : tile.column)} * kernel.width + first_column;
  }

  /// `from_scratch` is for every slab but the first.
  KEEL_INLINE void look_up_rows(int rank, int slab, bool from_scratch, Thread& thread) const {
    KEEL_UNROLL
    for (int i = 0; i < fetches; ++i) {
      const int k = i * rows_per_fetch + rank / fetchers_per_row;
      thread.next_rows[i] = !ToWaves && from_scratch
                                ? scratch.next_rows[max(0, min(k, column.pairs - 1 - slab))]
                                : row_of(ToWaves, slab + k);
    }
  }

  KEEL_INLINE void fetch_inputs(int rank, int buffer, const Thread& thread) const {
    constexpr int per_copy = 16 / sizeof(In);
    const int first = rank % fetchers_per_row * per_copy;
    KEEL_UNROLL
    for (int i = 0; i < fetches; ++i) {
      const In* const from =
          kernel.in.address(first_value(ToWaves, thread.next_rows[i]), columns) + first;
      In* const to = &scratch.inputs[buffer][i * rows_per_fetch + rank / fetchers_per_row][first];
      KEEL_UNROLL
      for (int at = 0; at < Kernel::columns; at += fetchers_per_row * per_copy) {
        if (at < columns - first) start_scratch_copy(to + at, from + at);
      }
    }
  }

  /// Also the other small things that a slab needs.
  KEEL_INLINE void fetch_seeds(int rank, int slab) const {
    constexpr int per_run = Kernel::tile_pairs / 2;
    const int within = rank % per_run * 2;
    const int pair = min(first_pair(slab) + within, column.seeded_pairs - 2);
    const int run = rank / per_run;
    const int segment = min(first_term(slab) / segment_terms + run / 2, column.segments() - 1);
    const Index seed = column.seeds(segment) + (run % 2 * column.seeded_pairs + pair);
    start_scratch_copy(&scratch.seeds[run / 2][run % 2][within],
                       kernel.basis.seeds.address(seed, 2));
    if (within == 0 && run % 2 == 0) {
      start_scratch_copy(&scratch.segments[run / 2],
                         &kernel.basis.segments[column.first_segment + segment]);
    }
    if (rank < per_run) {
      start_scratch_copy(&scratch.sines_squared[within],
                         kernel.basis.sines_squared.address(pair, 2));
    } else if (const int term = rank - (Kernel::team_size - Kernel::tile_terms); term >= 0) {
      start_scratch_copy(&scratch.steps[term],
                         &kernel.basis.steps[row_of(true, first_term(slab) + term)]);
    } else if (const int k = 4 * (rank - per_run); !ToWaves && k < Kernel::depth) {
      const int next = slab + Kernel::depth + k;
      if (next < column.pairs)
        start_scratch_copy(&scratch.next_rows[k], kernel.basis.first_rows.address(next, 4));
    }
  }

  KEEL_INLINE void recur(int rank, int slab) const {
    const int segment = rank / Kernel::tile_pairs;
    const int pair = rank % Kernel::tile_pairs;
    const bool seeded = first_pair(slab) + pair < column.seeded_pairs;
    double current = seeded ? scratch.seeds[segment][0][pair] : 0;
    double previous = seeded ? scratch.seeds[segment][1][pair] : 0;
    // These share a pipe with the other teams' tensor cores, so the independent ones go together.
    constexpr int together = 8;
    KEEL_UNROLL
    for (int first = 0; first < segment_terms; first += together) {
      const int term = segment * segment_terms + first;
      Array<double, together> factors;
      KEEL_UNROLL
      for (int i = 0; i < together; ++i)
        factors[i] = scratch.steps[term + i].factor(scratch.sines_squared[pair]);
      KEEL_UNROLL
      for (int i = 0; i < together; ++i) {
        scratch.basis[term + i][pair] = current;
        advance(factors[i], current, previous);
      }
    }
  }

  /// Groups take turns at the tiles of 8 columns, so that few columns still keep all of them busy.
  KEEL_INLINE static int column_of(int rank, int column_tile, int within) {
    return (column_tile * groups + rank / Product::group_size) * Product::tile_columns + within;
  }

  /// On the way to waves, the pairs that matter in this slab. On the way back, the row tiles that
  /// no longer do.
  KEEL_INLINE int reach_of(int slab) const {
    if (ToWaves) return scratch.segments[1].pairs;
    int finished = 0;
    KEEL_UNROLL
    for (int i = 0; i < row_tiles - 1; ++i) {
      finished += scratch.segments[i].pairs <= slab ? 1 : 0;
    }
    return finished;
  }

  KEEL_INLINE typename Product::Active active_tiles(int rank, int reach) const {
    const int rows = (ToWaves ? reach : column.terms) - tile.first_row;
    return {ToWaves ? 0 : reach, min(row_tiles, ceil_div(rows, Product::tile_rows)),
            ceil_div(columns - column_of(rank, 0, 0), groups * Product::tile_columns)};
  }

  KEEL_INLINE void multiply(int rank, int buffer, int depth, const typename Product::Active& active,
                            Thread& thread) const {
    const auto add = [&](int first, const typename Product::Active& tiles) {
      thread.product.add(
          rank % Product::group_size, tiles,
          [&](int row, int k) {
            return ToWaves ? scratch.basis[first + k][row] : scratch.basis[row][first + k];
          },
          [&](int k, int column_tile, int within) -> double {
            return scratch.inputs[buffer][first + k][column_of(rank, column_tile, within)];
          });
    };
    if (depth >= Kernel::depth && active.end_row_tile - active.first_row_tile == row_tiles &&
        active.column_tiles == column_tiles) {
      KEEL_NO_UNROLL
      for (int first = 0; first < Kernel::depth; first += Product::depth)
        add(first, {0, row_tiles, column_tiles});
    } else if (active.column_tiles > 0) {
      KEEL_NO_UNROLL
      for (int first = 0; first < min(depth, Kernel::depth); first += Product::depth)
        add(first, active);
    }
  }

  KEEL_INLINE void write(int rank, const Thread& thread) const {
    const int member = rank % Product::group_size;
    Array<int, 2 * row_tiles> rows;
    KEEL_UNROLL
    for (int i = 0; i < 2 * row_tiles; ++i)
      rows[i] = row_of(!ToWaves, tile.first_row + Product::row_of(member, i));
    thread.product.for_each_pair(member, [&](int i, int column_tile, int within, double re,
                                             double im) {
      const int at = column_of(rank, column_tile, within);
      const int row = tile.first_row + Product::row_of(member, i);
      if (row >= (ToWaves ? column.pairs : column.terms) || at >= columns) return;
      Out* const values = kernel.out.address(first_value(!ToWaves, rows[i]), columns);
      *reinterpret_cast<Complex<Out>*>(values + at) = {static_cast<Out>(re), static_cast<Out>(im)};
    });
  }

  template <class Team>
  KEEL_INLINE void run(const Team& team) const {
    const int begin = tile.begin;
    const int end = tile.end;
    PerThread<Thread, Kernel::team_size> threads;
    if (begin < end) {
      threads.each(team, [&](int rank, Thread& thread) {
        look_up_rows(rank, begin, false, thread);
        fetch_seeds(rank, begin);
        fetch_inputs(rank, 0, thread);
      });
    }
    for (int slab = begin, buffer = 0; slab < end; slab += Kernel::depth, buffer ^= 1) {
      const int next = slab + Kernel::depth;

      finish_scratch_copies();
      team.barrier();
      threads.each(team, [&](int rank, Thread& thread) {
        recur(rank, slab);
        look_up_rows(rank, next, true, thread);
        thread.reach = reach_of(slab);
      });
      team.barrier();
      threads.each(team, [&](int rank, Thread& thread) {
        if (next < end) {
          fetch_seeds(rank, next);
          fetch_inputs(rank, buffer ^ 1, thread);
        }
        multiply(rank, buffer, end - slab, active_tiles(rank, thread.reach), thread);
      });
    }
    threads.each(team, [&](int rank, const Thread& thread) { write(rank, thread); });
  }
};

template <class In, class Out, bool ToWaves, int Columns>
template <class Team>
KEEL_INLINE void LegendreTiles<In, Out, ToWaves, Columns>::operator()(const Team& team) const {
  const auto place = teams_per_tile.divide(static_cast<int>(team.tile()));
  const ProductTile tile = tiles[place.quotient];
  const int first_column = place.remainder * columns_per_team;
  TileProduct<In, Out, ToWaves, Columns>{*this,        team.template scratch<Scratch>()[0],
                                         tile,         basis.columns[tile.column],
                                         first_column, min(columns_per_team, width - first_column)}
      .run(team);
}

}  // namespace keel::spectral

KEEL_KERNEL(keel::spectral::SowSeeds);
KEEL_KERNEL(keel::spectral::LegendreTiles<double, float, true, keel::spectral::narrow_tile>);
KEEL_KERNEL(keel::spectral::LegendreTiles<double, double, true, keel::spectral::narrow_tile>);
KEEL_KERNEL(keel::spectral::LegendreTiles<float, double, false, keel::spectral::narrow_tile>);
KEEL_KERNEL(keel::spectral::LegendreTiles<double, double, false, keel::spectral::narrow_tile>);
KEEL_KERNEL(keel::spectral::LegendreTiles<double, float, true, keel::spectral::wide_tile>);
KEEL_KERNEL(keel::spectral::LegendreTiles<double, double, true, keel::spectral::wide_tile>);
KEEL_KERNEL(keel::spectral::LegendreTiles<float, double, false, keel::spectral::wide_tile>);
KEEL_KERNEL(keel::spectral::LegendreTiles<double, double, false, keel::spectral::wide_tile>);
