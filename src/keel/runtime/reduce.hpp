// Reductions whose order depends on the number of terms alone: not on the run or the thread count.
#pragma once

#include "keel/runtime/array.hpp"
#include "keel/runtime/launch.hpp"
#include "keel/runtime/math.hpp"
#include "keel/runtime/memory.hpp"

namespace keel {

struct Sum {
  template <class T>
  KEEL_INLINE T operator()(const T& a, const T& b) const {
    return a + b;
  }

  template <class T, int N>
  KEEL_INLINE Array<T, N> operator()(Array<T, N> a, const Array<T, N>& b) const {
    KEEL_UNROLL
    for (int i = 0; i < N; ++i) a[i] = a[i] + b[i];
    return a;
  }
};

struct Max {
  template <class T>
  KEEL_INLINE T operator()(const T& a, const T& b) const {
    return max(a, b);
  }
};

/// Combines structs of doubles: the first `sums` numbers by adding, and the others by the largest.
template <class T, int sums>
struct SumsAndMaxima {
  using Values = Array<double, sizeof(T) / sizeof(double)>;

  KEEL_INLINE T operator()(const T& first, const T& second) const {
    Values a = same_bits<Values>(first);
    const Values b = same_bits<Values>(second);
    constexpr int size = Values::size();
    KEEL_UNROLL
    for (int i = 0; i < size; ++i) a[i] = i < sums ? a[i] + b[i] : max(a[i], b[i]);
    return same_bits<T>(a);
  }
};

/// Combines `term(i)` over each tile's share of the indices.
template <class T, class Combine, class Term>
struct ReduceTiles {
  static constexpr int team_size = 256;
  Term term;
  T identity;
  Index count;
  int per_tile;
  View<T> results;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const Index first = team.tile() * per_tile;
    T value = identity;
    team.for_each(static_cast<int>(min<Index>(per_tile, count - first)),
                  [&](int i) { value = Combine{}(value, term(first + i)); });
    value = team.reduce(value, Combine{});
    if (team.rank() == 0) results[team.tile()] = value;
  }
};

template <class T>
struct StoredTerm {
  View<const T> values;
  KEEL_HD T operator()(Index i) const { return values[i]; }
};

/// Reduces terms of type T on this rank, and leaves the result on the device.
/// Fewer tiles shorten the second pass; more share out costly terms better.
template <class T, class Combine = Sum, Index most_tiles = 4096>
class Reduction {
 public:
  explicit Reduction(const T& identity = T{}) : identity_(identity) {}

  /// Queues result[0] = the combination of `term(i)`. Call it from a kernel source.
  template <Kernel Term>
  void queue(const Indices& indices, const Term& term, View<T> result) {
    const int per_tile =
        checked_int(round_up(ceil_div(max<Index>(indices.count, 1), most_tiles), least_per_tile),
                    "the length of a sum");
    const Index tiles = max<Index>(1, ceil_div<Index>(indices.count, per_tile));
    const View<T> partial = tiles == 1 ? result : partial_.view().sub(0, tiles);
    for_each_tile({.count = tiles, .bytes = indices.bytes},
                  ReduceTiles<T, Combine, Term>{term, identity_, indices.count, per_tile, partial});
    if (tiles == 1) return;
    for_each_tile({.count = 1, .bytes = tiles * bytes_of<T>},
                  ReduceTiles<T, Combine, StoredTerm<T>>{
                      {partial}, identity_, tiles, static_cast<int>(tiles), result});
  }

  /// The same, waiting for the result.
  template <Kernel Term>
  T operator()(const Indices& indices, const Term& term) {
    const View<T> result = partial_.view().sub(most_tiles, 1);
    queue(indices, term, result);
    return download(result)[0];
  }

 private:
  static constexpr Index least_per_tile = 256;

  T identity_;
  Buffer<T> partial_{"partial sums", most_tiles + 1};
};

}  // namespace keel
