// Fourier transforms of several sequences at once, in a team's scratch memory. For kernel sources.
#pragma once

#include "keel/runtime/cache_hints.hpp"
#include "keel/runtime/pack.hpp"
#include "keel/runtime/team_threads.hpp"
#include "keel/spectral/butterflies.hpp"
#include "keel/spectral/fourier_kernel.hpp"

// On a CPU, one function that held all stages would be no faster, and slow to compile.
#ifdef KEEL_GPU_PASS
#define KEEL_STAGE KEEL_INLINE
#elif defined(KEEL_CHECKED)
#define KEEL_STAGE __attribute__((noinline))
#else
#define KEEL_STAGE __attribute__((noinline, flatten))
#endif

namespace keel::spectral {

/// Sequences of one length, stored as [element][sequence]. Neighbouring threads or lanes then work
/// on neighbouring sequences, and share their twiddle factors.
template <class Real>
struct Sequences {
  using Element = Complex<Pack<Real>>;

  View<Element> work;
  const SequencePlan& plan;
  const FourierTables<Real>& tables;
  int sequences_log2;
  bool in_scratch;

  /// On the CPU a team has exactly one pack of sequences.
  KEEL_INLINE int packs_log2() const { return lanes<Real> > 1 ? 0 : sequences_log2; }
  KEEL_INLINE int pack_of(int item) const { return item & ((1 << packs_log2()) - 1); }
  KEEL_INLINE int position(int slot, int pack) const { return (slot << packs_log2()) + pack; }

  KEEL_INLINE bool chirped() const { return plan.convolution > 0; }

  /// What an element is multiplied by both before and after the transform.
  KEEL_INLINE Complex<Real> chirp(int element) const {
    return tables.factors[plan.chirp + (chirped() ? element : 0)];
  }

  KEEL_INLINE int result_slot(int element) const {
    return chirped() ? plan.slot(element) : tables.orders[plan.order + element];
  }

  /// A convolution leaves conjugates, because its way back uses the butterflies of its way there.
  template <class V>
  KEEL_INLINE Complex<V> result(const Complex<V>& stored) const {
    return {stored.re, chirped() ? -stored.im : stored.im};
  }

  KEEL_INLINE Complex<Real> get(int slot, int sequence) const {
    const Element& element = work[position(slot, sequence / lanes<Real>)];
    return {lane(element.re, sequence % lanes<Real>), lane(element.im, sequence % lanes<Real>)};
  }

  KEEL_INLINE void set(int slot, int sequence, const Complex<Real>& value) const {
    Element& element = work[position(slot, sequence / lanes<Real>)];
#ifdef KEEL_GPU_PASS
    element = value;
#else
    reinterpret_cast<Real*>(&element.re)[sequence % lanes<Real>] = value.re;
    reinterpret_cast<Real*>(&element.im)[sequence % lanes<Real>] = value.im;
#endif
  }

  /// Element k becomes the sum over j of element j times exp(2 pi i j k / length), given that the
  /// caller applies chirp(), result_slot() and result(). Barriers come before and after.
  template <class Team>
  KEEL_INLINE void transform(const Team& team) const {
    if (chirped()) {
      team.for_each((plan.nonzero - plan.length) << packs_log2(), [&](int item) KEEL_LAMBDA {
        work[position(plan.slot(plan.length + (item >> packs_log2())), pack_of(item))] = {0, 0};
      });
    }
    team.barrier();
    for (int number = 0; number < plan.passes; ++number) {
      if (packs_log2() > 0 && in_scratch && chirped() && number == plan.passes - 1)
        warm_filter(team);
      pass<true>(team, number);
    }
    if (!chirped()) return;
    filter(team);
    finish_scratch_copies();
    for (int number = plan.passes - 1; number >= 0; --number) pass<false>(team, number);
  }

 private:
  KEEL_INLINE const Complex<Real>* column(int table, int rows, int number) const {
    return tables.factors.address(table + table_position(rows, 0, number),
                                  (rows - 1) * table_columns + 1);
  }

  /// Multiplies element k by the kth power of a factor. On a GPU, reading a power takes the path
  /// to scratch memory, which is the bottleneck, so most are products of two others.
  template <int Radix>
  KEEL_INLINE static void apply_twiddles(Array<Element, Radix>& x, const Complex<Real>* powers) {
    if constexpr (lanes<Real> > 1) {
      KEEL_UNROLL
      for (int k = 1; k < Radix; ++k) x[k] = x[k] * powers[(k - 1) * table_columns];
    } else {
      const Complex<Real> first = powers[0];
      const Complex<Real> fourth = powers[Radix > 4 ? 3 * table_columns : 0];
      Complex<Real> low = first;
      KEEL_UNROLL
      for (int start = 1; start <= 4; ++start) {
        Complex<Real> power = start < 4 ? low : fourth;
        KEEL_UNROLL
        for (int k = start; k < Radix; k += 4) {
          x[k] = x[k] * power;
          power = power * fourth;
        }
        low = low * first;
      }
    }
  }

  template <bool Splitting, class Team>
  KEEL_INLINE void pass(const Team& team, int number) const {
    const FourierPass step = tables.passes[plan.first_pass + number];
    for_each_constant(Radices{}, [&](auto radix) KEEL_LAMBDA {
      if (step.radix != decltype(radix)::value) return;
      pass_of_radix<decltype(radix)::value, Splitting>(team, step, chirped() && number == 0);
    });
    team.barrier();
  }

  /// A splitting pass decimates in frequency; the other kind is its transpose. The upper half of a
  /// convolution is zero at the start and unwanted at the end, so `outermost` passes skip it.
  template <int Radix, bool Splitting, class Team>
  KEEL_STAGE void pass_of_radix(const Team& team, const FourierPass& step, bool outermost) const {
    const int stride = step.stride.value();
    const int gap = position(plan.slot(stride), 0);
    const int gaps_log2 = plan.gaps_log2();
    team.for_each(step.butterflies << packs_log2(), [&](int item) KEEL_LAMBDA {
      const auto place = step.stride.divide(item >> packs_log2());
      const int first = position(
          slot_of(place.quotient * Radix * stride + place.remainder, gaps_log2), pack_of(item));
      const Complex<Real>* const twiddles = column(step.twiddles, Radix - 1, place.remainder);
      Array<Element, Radix> x;
      KEEL_UNROLL
      for (int k = 0; k < Radix; ++k) {
        x[k] = {0, 0};
        if (!Splitting || 2 * k < Radix || !outermost) x[k] = work[first + k * gap];
      }
      if (Splitting) butterfly<Real>(x);
      apply_twiddles(x, twiddles);
      if (!Splitting) butterfly<Real>(x);
      KEEL_UNROLL
      for (int k = 0; k < Radix; ++k) {
        if (Splitting || 2 * k < Radix || !outermost) work[first + k * gap] = x[k];
      }
    });
  }

  /// The filter's pass has too few registers to ask for its factors early. The gaps take the
  /// copies: with two sequences or more, they have a word for each.
  template <class Team>
  KEEL_INLINE void warm_filter(const Team& team) const {
    constexpr int per_sector = 32 / sizeof(Complex<Real>);
    team.for_each(plan.convolution / per_sector, [&](int sector) KEEL_LAMBDA {
      auto* const gap =
          reinterpret_cast<int*>(&work[position(plan.slot(sector * per_sector | 15) + 1, 0)]);
      warm_first_cache(&tables.factors[plan.filter + sector * per_sector],
                       gap + sector % (filter_radix / per_sector));
    });
  }

  /// The last splitting pass, the product with the filter, and the first pass back.
  template <class Team>
  KEEL_STAGE void filter(const Team& team) const {
    const int butterflies = plan.convolution / filter_radix;
    team.for_each(butterflies << packs_log2(), [&](int item) KEEL_LAMBDA {
      const int number = item >> packs_log2();
      const int first = position(number * (filter_radix + 1), pack_of(item));
      const Complex<Real>* const gains = column(plan.filter, filter_radix, number);
      Array<Element, filter_radix> x;
      KEEL_UNROLL
      for (int k = 0; k < filter_radix; ++k) x[k] = work[first + position(k, 0)];
      butterfly<Real>(x);
      KEEL_UNROLL
      for (int k = 0; k < filter_radix; ++k) {
        x[k] = conj(x[k] * gains[k * table_columns]);
      }
      butterfly<Real>(x);
      KEEL_UNROLL
      for (int k = 0; k < filter_radix; ++k) work[first + position(k, 0)] = x[k];
    });
    team.barrier();
  }
};

}  // namespace keel::spectral
