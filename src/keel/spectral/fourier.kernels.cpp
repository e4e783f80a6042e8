#include "keel/runtime/cache_hints.hpp"
#include "keel/runtime/kernel.hpp"
#include "keel/spectral/fourier_kernel.hpp"
#include "keel/spectral/sequences.hpp"

namespace keel::spectral {

/// Moves one tile between memory and its sequences. The complex ring is the symmetric part plus i
/// times the antisymmetric part, and sequence `field * Residues + r` holds its points r,
/// r + Residues, and so on.
template <class Real, int Residues>
struct RingTile {
  using Value = Complex<Real>;
  using Element = Complex<Pack<Real>>;

  /// A GPU thread asks for several points before it waits for the first.
  static constexpr int in_flight = lanes<Real> > 1 ? 1 : 5;

  const TransformRings<Real>& kernel;
  const RingPair& pair;
  const Sequences<Real>& sequences;
  int first_field;

  KEEL_INLINE int length() const { return pair.plan.length; }
  KEEL_INLINE int fields_log2() const { return kernel.sequences_log2 - Residues / 2; }

  KEEL_INLINE Parts<Real>& wave(int m, int field) const {
    const int width = row_width(kernel.fields);
    return kernel.waves[pair.first_row * width + (m * width + field)];
  }

  /// The wavenumbers that fold onto elements j and -j: j, length + j, 2 length - j and length - j.
  KEEL_INLINE int folded_wave(int j, int t) const {
    return 2 * t < Residues ? j + t * length() : (Residues - t) * length() - j;
  }

  KEEL_INLINE double ring_factor() const {
    double factor = kernel.scaling.factor * (kernel.scaling.weighted ? pair.weight : 1);
    for (int power = 0; power < kernel.scaling.secants; ++power) factor *= pair.secant;
    return factor;
  }

  /// Calls `work(j, field within the tile, turn, chirp)` for each pair of elements j and -j.
  template <class Team, class Work>
  KEEL_INLINE void for_each_fold(const Team& team, const Work& work) const {
    team.for_each((length() / 2 + 1) << fields_log2(), [&](int item) KEEL_LAMBDA {
      const int j = item >> fields_log2();
      work(j, item & ((1 << fields_log2()) - 1), kernel.tables.factors[pair.plan.turns + j],
           sequences.chirp(j));
    });
  }

  /// Multiplies the residues of elements j and -j by their twiddles and the chirp.
  KEEL_INLINE void apply_factors(int j, const Value& turn, const Value& chirp,
                                 Array<Value, Residues>& up, Array<Value, Residues>& down) const {
    Value up_factor = chirp;
    Value down_factor =
        sequences.chirped() && j > 0 && length() % 2 == 1 ? scaled(chirp, Real(-1)) : chirp;
    KEEL_UNROLL
    for (int r = 0; r < Residues; ++r) {
      up[r] = up[r] * up_factor;
      down[r] = down[r] * down_factor;
      up_factor = up_factor * turn;
      down_factor = down_factor * conj(turn);
    }
  }

  /// Threads that would meet in a bank of scratch memory visit the residues in different orders.
  template <class Team>
  KEEL_INLINE static int residue_order(const Team& team) {
    return team.rank() / static_cast<int>(32 / sizeof(Value)) % Residues;
  }

  /// Swaps each value r with value `r ^ order`.
  KEEL_INLINE static void reorder(Array<Value, Residues>& values, int order) {
    KEEL_UNROLL
    for (int bit = 1; bit < Residues; bit *= 2) {
      const Array<Value, Residues> before = values;
      KEEL_UNROLL
      for (int r = 0; r < Residues; ++r) {
        values[r] = {select((order & bit) != 0, before[r ^ bit].re, before[r].re),
                     select((order & bit) != 0, before[r ^ bit].im, before[r].im)};
      }
    }
  }

  template <class Team>
  KEEL_STAGE void read_waves(const Team& team) const {
    const auto factor = static_cast<Real>(ring_factor());
    const auto odd_factor = static_cast<Real>(ring_factor() * pair.sine);
    for_each_fold(team, [&](int j, int member, Value turn, Value chirp) KEEL_LAMBDA {
      // Loads without conditions are in flight together. What is not wanted is scaled by zero.
      const int field = min(first_field + member, kernel.fields - 1);
      Array<Parts<Real>, Residues> parts;
      KEEL_UNROLL
      for (int t = 0; t < Residues; ++t) {
        parts[t] = read_once(wave(min(folded_wave(j, t), pair.highest_wave), field));
      }
      Array<Value, Residues> up;
      Array<Value, Residues> down;
      KEEL_UNROLL
      for (int t = 0; t < Residues; ++t) {
        const bool carried = folded_wave(j, t) <= pair.highest_wave;
        Value even = scaled(parts[t].symmetric, carried ? factor : 0);
        Value odd = scaled(parts[t].antisymmetric, carried ? odd_factor : 0);
        if (kernel.scaling.eastward) {
          even = scaled(times_i(even), Real(folded_wave(j, t)));
          odd = scaled(times_i(odd), Real(folded_wave(j, t)));
        }
        const Value positive = even + times_i(odd);
        const Value negative = conj(even) + times_i(conj(odd));
        up[t] = 2 * t < Residues ? positive : negative;
        down[(Residues - t) % Residues] = 2 * t < Residues ? negative : positive;
      }
      butterfly<Real>(up);
      butterfly<Real>(down);
      apply_factors(j, turn, chirp, up, down);
      const int order = residue_order(team);
      reorder(up, order);
      reorder(down, order);
      const bool distinct = j > 0 && 2 * j < length();
      KEEL_UNROLL
      for (int r = 0; r < Residues; ++r) {
        const int sequence = member * Residues + (r ^ order);
        sequences.set(pair.plan.slot(j), sequence, up[r]);
        if (distinct) sequences.set(pair.plan.slot(length() - j), sequence, down[r]);
      }
    });
  }

  template <class Team>
  KEEL_STAGE void write_waves(const Team& team) const {
    const auto factor = static_cast<Real>(ring_factor() / 2);
    const auto odd_factor = static_cast<Real>(ring_factor() * pair.sine / 2);
    for_each_fold(team, [&](int j, int member, Value turn, Value chirp) KEEL_LAMBDA {
      const int field = first_field + member;
      if (field >= kernel.fields) return;
      const int up_slot = sequences.result_slot(j);
      const int down_slot = sequences.result_slot(j == 0 ? 0 : length() - j);
      Array<Value, Residues> up;
      Array<Value, Residues> down;
      const int order = residue_order(team);
      KEEL_UNROLL
      for (int r = 0; r < Residues; ++r) {
        up[r] = sequences.result(sequences.get(up_slot, member * Residues + (r ^ order)));
        down[r] = sequences.result(sequences.get(down_slot, member * Residues + (r ^ order)));
      }
      reorder(up, order);
      reorder(down, order);
      apply_factors(j, turn, chirp, up, down);
      butterfly<Real>(up);
      butterfly<Real>(down);
      KEEL_UNROLL
      for (int t = 0; t < Residues; ++t) {
        const int m = folded_wave(j, t);
        const bool repeated = 2 * t >= Residues && (j == 0 || 2 * j == length());
        if (m > pair.highest_wave || repeated) continue;
        // The sums have the exponent's sign of the way to points, so wave m is found at -m.
        const Value& mirrored = down[(Residues - t) % Residues];
        const Value positive = 2 * t < Residues ? mirrored : up[t];
        const Value negative = conj(2 * t < Residues ? up[t] : mirrored);
        Value even = scaled(positive + negative, factor);
        Value odd = scaled(times_i(negative - positive), odd_factor);
        if (kernel.scaling.eastward) {
          even = scaled(times_i(even), Real(-m));
          odd = scaled(times_i(odd), Real(-m));
        }
        store_wave(m, field, {even, odd});
      }
    });
    team.for_each((pair.stored_waves - 1 - pair.highest_wave) << fields_log2(),
                  [&](int item) KEEL_LAMBDA {
                    const int field = first_field + (item & ((1 << fields_log2()) - 1));
                    if (field < kernel.fields)
                      store_wave(pair.highest_wave + 1 + (item >> fields_log2()), field, {});
                  });
  }

  /// The last field also clears the row's spare place, which the next stage reads.
  KEEL_INLINE void store_wave(int m, int field, const Parts<Real>& parts) const {
    wave(m, field) = parts;
    if (field + 1 == kernel.fields && field % 2 == 0) wave(m, field + 1) = {};
  }

  /// Calls `work(pack, first element, step, lanes)` for a thread's share of the points, a few
  /// elements at a time. `lanes(northern, element, visit)` calls `visit(lane, value in the grid)`.
  template <class Team, class Work>
  KEEL_INLINE void for_each_point_run(const Team& team, const Work& work) const {
    const GridView<Real>& grid = kernel.grid;
    const int pack = sequences.pack_of(team.rank());
    const int field = first_field + pack * lanes<Real> / Residues;
    const int residue = pack * lanes<Real> % Residues;
    const int step = team.size() >> sequences.packs_log2();
    const auto walk = [&](const auto& point) KEEL_LAMBDA {
      const auto for_each_lane = [&](bool northern, int element, const auto& visit) KEEL_LAMBDA {
        KEEL_UNROLL
        for (int number = 0; number < lanes<Real>; ++number) {
          if (number >= Residues && field + number / Residues >= kernel.fields) break;
          visit(number, *point(northern, element * Residues + residue + number % Residues,
                               number / Residues * grid.field_stride));
        }
      };
      for (int first = team.rank() >> sequences.packs_log2(); first < length();
           first += in_flight * step) {
        work(pack, first, step, for_each_lane);
      }
    };
    if (field >= kernel.fields) return;
    const int last =
        max(grid.nproma.divide(pair.north).remainder, grid.nproma.divide(pair.south).remainder);
    if (last + Residues * length() > grid.nproma.value()) {
      return walk([&](bool northern, int k, Index further) KEEL_LAMBDA {
        return &grid.values[grid.offset((northern ? pair.north : pair.south) + k, field) + further];
      });
    }
    // Each ring lies in one block, so finding a point needs no division.
    Real* const north = grid.values.address(grid.offset(pair.north, field), Residues * length());
    Real* const south = grid.values.address(grid.offset(pair.south, field), Residues * length());
    walk([&](bool northern, int k, Index further)
             KEEL_LAMBDA { return (northern ? north : south) + further + k; });
  }

  template <class Team>
  KEEL_STAGE void read_points(const Team& team) const {
    for_each_point_run(
        team, [&](int pack, int first, int step, const auto& for_each_lane) KEEL_LAMBDA {
          const auto gather = [&](bool northern, int element) KEEL_LAMBDA {
            Array<Real, lanes<Real>> values{};
            for_each_lane(northern, element, [&](int number, const Real& value) KEEL_LAMBDA {
              values[number] = read_once(value);
            });
            return load(View<Real>::of_device_memory(values.begin(), lanes<Real>, "lanes"), 0);
          };
          Array<Element, in_flight> points;
          Array<Value, in_flight> chirps;
          KEEL_UNROLL
          for (int i = 0; i < in_flight; ++i) {
            const int element = min(first + i * step, length() - 1);
            points[i] = {gather(true, element), gather(false, element)};
            chirps[i] = sequences.chirp(element);
          }
          KEEL_UNROLL
          for (int i = 0; i < in_flight; ++i) {
            const int element = first + i * step;
            const Element parts{points[i].re + points[i].im, points[i].re - points[i].im};
            if (element < length())
              sequences.work[sequences.position(pair.plan.slot(element), pack)] = parts * chirps[i];
          }
        });
  }

  template <class Team>
  KEEL_STAGE void write_points(const Team& team) const {
    for_each_point_run(team, [&](int pack, int first, int step,
                                 const auto& for_each_lane) KEEL_LAMBDA {
      Array<int, in_flight> slots;
      Array<Value, in_flight> chirps;
      KEEL_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const int element = min(first + i * step, length() - 1);
        slots[i] = sequences.result_slot(element);
        chirps[i] = sequences.chirp(element);
      }
      Array<Element, in_flight> parts;
      KEEL_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        parts[i] = sequences.result(sequences.work[sequences.position(slots[i], pack)]) * chirps[i];
      }
      KEEL_UNROLL
      for (int i = 0; i < 2 * in_flight; ++i) {
        const int element = first + i / 2 * step;
        const bool northern = i % 2 == 0;
        const Pack<Real> values = parts[i / 2].re + (northern ? parts[i / 2].im : -parts[i / 2].im);
        if (element >= length()) break;
        for_each_lane(northern, element,
                      [&](int number, Real& value) KEEL_LAMBDA { value = lane(values, number); });
      }
    });
  }

  /// Asks for what read_waves() or read_points() will need.
  template <class Team>
  KEEL_INLINE void prefetch_inputs(const Team& team) const {
    const int fields = min(1 << fields_log2(), kernel.fields - first_field);
    if (kernel.to_points) {
      return team.for_each(pair.highest_wave + 1,
                           [&](int m) KEEL_LAMBDA { prefetch(&wave(m, first_field)); });
    }
    constexpr int per_line = 64 / sizeof(Real);
    for (int field = first_field; field < first_field + fields; ++field) {
      team.for_each(Residues * length() / per_line, [&](int line) KEEL_LAMBDA {
        prefetch(&kernel.grid.values[kernel.grid.offset(pair.north + line * per_line, field)]);
        prefetch(&kernel.grid.values[kernel.grid.offset(pair.south + line * per_line, field)]);
      });
    }
  }
};

template <class Real, class Team>
KEEL_INLINE void transform_tile(const TransformRings<Real>& kernel, const Team& team,
                                View<Complex<Pack<Real>>> work, bool in_scratch) {
  const auto place =
      kernel.teams_per_pair.divide(kernel.first_tile + static_cast<int>(team.tile()));
  const RingPair& pair = kernel.pairs[place.quotient];
  const auto with_tile = [&](int first_sequence, const auto& step) KEEL_LAMBDA {
    const RingPair copy = pair;  // The stores of a stage cannot change a copy.
    const Sequences<Real> sequences{work, copy.plan, kernel.tables, kernel.sequences_log2,
                                    in_scratch};
    if (copy.plan.residues == 4)
      return step(RingTile<Real, 4>{kernel, copy, sequences, first_sequence / 4});
    step(RingTile<Real, 1>{kernel, copy, sequences, first_sequence});
  };
  const int stride = kernel.teams_per_pair.value() << kernel.sequences_log2;
  const int end = kernel.fields * pair.plan.residues;
  for (int first = place.remainder << kernel.sequences_log2; first < end; first += stride) {
    with_tile(first, [&](const auto& tile) KEEL_LAMBDA {
      kernel.to_points ? tile.read_waves(team) : tile.read_points(team);
    });
    if (first + stride < end)
      with_tile(first + stride, [&](const auto& tile) KEEL_LAMBDA { tile.prefetch_inputs(team); });
    Sequences<Real>{work, pair.plan, kernel.tables, kernel.sequences_log2, in_scratch}.transform(
        team);
    with_tile(first, [&](const auto& tile) KEEL_LAMBDA {
      kernel.to_points ? tile.write_points(team) : tile.write_waves(team);
    });
    team.barrier();
  }
}

template <class Real>
template <class Team>
KEEL_INLINE void TransformRings<Real>::operator()(const Team& team) const {
  using Element = Complex<Pack<Real>>;
#ifdef KEEL_GPU_PASS
  // A call of its own tells the compiler which kind of memory it addresses.
  if (!overflow.empty()) {
    return transform_tile(*this, team,
                          overflow.sub(team.tile() * overflow_per_team, overflow_per_team), false);
  }
#endif
  transform_tile(*this, team, team.template scratch<Element>(), true);
}

}  // namespace keel::spectral

KEEL_KERNEL(keel::spectral::TransformRings<float>);
KEEL_KERNEL(keel::spectral::TransformRings<double>);
