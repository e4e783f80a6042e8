#include "keel/spectral/legendre_panels.hpp"

#include <algorithm>

#include "keel/runtime/array.hpp"
#include "keel/runtime/cache_hints.hpp"
#include "keel/runtime/cpu_only.hpp"

namespace keel::spectral {

/// One thread takes a whole column. It copies the input into strips that are a few packs wide.
/// Then it recomputes the basis for one panel of output rows at a time, which stays in the first
/// cache while all strips pass by.
template <class In, class Out, bool ToWaves>
struct LegendrePanels {
  static constexpr int team_size = 64;
  static constexpr int pack = lanes<double>;
  static constexpr int strip_packs = 3;
  static constexpr int strip_width = strip_packs * pack;
  static constexpr int rows_at_once = pack >= 8 ? 8 : 4;  // As many as the registers hold.
  static constexpr int panel_rows = ToWaves ? pair_group : segment_terms;

  LegendreBasis basis;
  View<const int> order;
  View<const In> in;
  View<Out> out;
  int width;
  int most_depth;

  /// The summed dimension of a column, and where its scratch arrays are.
  struct Work {
    int number;
    Column column;
    int depth;
    View<double> panel;   ///< [group of pairs][term][pair]
    View<double> strips;  ///< [strip][depth][value]
  };

  Index term_row(const Work& work, int term) const { return work.column.first_term() + term; }
  Index wave_row(const Work& work, int pair) const { return basis.first_rows[pair] + work.number; }

  void fill_strips(const Work& work) const {
    const int rows = ToWaves ? work.column.terms : work.column.pairs;
    for (int k = 0; k < work.depth; ++k) {
      const Index first = k >= rows ? 0 : (ToWaves ? term_row(work, k) : wave_row(work, k)) * width;
      // The waves of successive pairs lie too far apart for the processor to foresee.
      if (constexpr int ahead = 4; !ToWaves && k + ahead < rows) {
        const In* const later = in.address(wave_row(work, k + ahead) * width, width);
        for (int at = 0; at < width; at += 64 / sizeof(In)) prefetch(later + at);
      }
      for (int at = 0; at < width; at += pack) {
        const In* const from = in.address(first + at, pack);
        const Index to = (at / strip_width * work.depth + k) * strip_width + at % strip_width;
        store(work.strips, to,
              k < rows ? Pack<double>(from, std::experimental::element_aligned) : 0);
      }
    }
  }

  /// Writes one segment for one group of pairs, as [term][pair].
  void recur(const Work& work, int number, int first_pair, Index to) const {
    const Step* const steps =
        basis.steps.address(term_row(work, number * segment_terms), segment_terms);
    for (int at = 0; at < pair_group; at += pack) {
      const Index seed = work.column.seeds(number) + first_pair + at;
      const Pack<double> sine_squared = load(basis.sines_squared, first_pair + at);
      Pack<double> current = load(basis.seeds, seed);
      Pack<double> previous = load(basis.seeds, seed + work.column.seeded_pairs);
      KEEL_UNROLL
      for (int i = 0; i < segment_terms; ++i) {
        store(work.panel, to + i * pair_group + at, current);
        advance(steps[i].factor(sine_squared), current, previous);
      }
    }
  }

  /// Fills the panel that starts at an output row. Returns the part of the depth that matters.
  std::pair<int, int> fill_panel(const Work& work, int first_row) const {
    const View<const Segment> segments =
        basis.segments.sub(work.column.first_segment, work.column.segments());
    if (!ToWaves) {
      const int pairs = round_up(segments[first_row / segment_terms].pairs, pair_group);
      for (int pair = 0; pair < pairs; pair += pair_group) {
        recur(work, first_row / segment_terms, pair, pair * segment_terms);
      }
      return {0, pairs};
    }
    int first = 0;
    while (first < segments.size() && segments[first].pairs <= first_row) ++first;
    for (int number = first; number < segments.size(); ++number) {
      recur(work, number, first_row, number * segment_terms * pair_group);
    }
    return {first * segment_terms, work.column.terms};
  }

  template <int Packs>
  void multiply(const Work& work, int first_row, int strip, std::pair<int, int> range) const {
    const int in_panel = first_row % panel_rows;
    Array<Array<Pack<double>, Packs>, rows_at_once> sums{};
    for (int k = range.first; k < range.second; ++k) {
      const Index factors =
          ToWaves ? k * pair_group + in_panel
                  : (k / pair_group * segment_terms + in_panel) * pair_group + k % pair_group;
      Array<Pack<double>, Packs> inputs;
      KEEL_UNROLL
      for (int p = 0; p < Packs; ++p) {
        inputs[p] = load(work.strips, (Index{strip} * work.depth + k) * strip_width + p * pack);
      }
      KEEL_UNROLL
      for (int i = 0; i < rows_at_once; ++i) {
        const double factor = work.panel[factors + (ToWaves ? i : i * pair_group)];
        KEEL_UNROLL
        for (int p = 0; p < Packs; ++p) sums[i][p] += factor * inputs[p];
      }
    }
    KEEL_UNROLL
    for (int i = 0; i < rows_at_once; ++i) {
      const int row = first_row + i;
      if (row >= (ToWaves ? work.column.pairs : work.column.terms)) break;
      const Index first = (ToWaves ? wave_row(work, row) : term_row(work, row)) * width;
      KEEL_UNROLL
      for (int p = 0; p < Packs; ++p) {
        const Index at = first + strip * strip_width + p * pack;
        if constexpr (std::is_same_v<Out, double>) {
          stream(out, at, sums[i][p]);
        } else {
          sums[i][p].copy_to(out.address(at, pack), std::experimental::element_aligned);
        }
      }
    }
  }

  void operator()(const cpu::Team& team) const {
    const int number = order[team.tile()];
    const Column column = basis.columns[number];
    const View<double> scratch = team.scratch<double>();
    const Index panel_size = most_depth * panel_rows;
    const Work work{number, column, ToWaves ? column.terms : round_up(column.pairs, pair_group),
                    scratch.sub(0, panel_size),
                    scratch.sub(panel_size, scratch.size() - panel_size)};
    fill_strips(work);
    const int rows = ToWaves ? column.pairs : column.terms;
    for (int first_row = 0; first_row < rows; first_row += panel_rows) {
      const auto range = fill_panel(work, first_row);
      for (int strip = 0; strip * strip_width < width; ++strip) {
        const int packs = (width - strip * strip_width) / pack;
        for (int row = first_row; row < std::min(rows, first_row + panel_rows);
             row += rows_at_once) {
          if (packs == 1) multiply<1>(work, row, strip, range);
          if (packs == 2) multiply<2>(work, row, strip, range);
          if (packs >= 3) multiply<3>(work, row, strip, range);
        }
      }
    }
  }
};

template <class In, class Out, bool ToWaves>
void multiply_panels(const LegendreBasis& basis, View<const int> order, View<const In> in,
                     View<Out> out, int width, Index bytes) {
  using Panels = LegendrePanels<In, Out, ToWaves>;
  const int depth =
      round_up<int>(ToWaves ? basis.truncation / 2 + 2 : basis.sines_squared.size(), segment_terms);
  const Index values = Index{depth} * (Panels::panel_rows + round_up(width, Panels::strip_width));
  for_each_tile_on_cpu({order.size(), bytes, values * bytes_of<double>},
                       Panels{basis, order, in, out, width, depth});
}

template void multiply_panels<double, float, true>(const LegendreBasis&, View<const int>,
                                                   View<const double>, View<float>, int, Index);
template void multiply_panels<double, double, true>(const LegendreBasis&, View<const int>,
                                                    View<const double>, View<double>, int, Index);
template void multiply_panels<float, double, false>(const LegendreBasis&, View<const int>,
                                                    View<const float>, View<double>, int, Index);
template void multiply_panels<double, double, false>(const LegendreBasis&, View<const int>,
                                                     View<const double>, View<double>, int, Index);

}  // namespace keel::spectral
