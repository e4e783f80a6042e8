// Runs of four cells for one GPU thread. A light stencil spends most of its instructions on finding
// its cells, and four share that work. Only kernel sources include this.
#pragma once

#include "keel/mesh/runs.hpp"

namespace keel::mesh {

/// Takes the place of a run's count. The run starts at a multiple of four in an array of cells.
struct OfFour {
  KEEL_INLINE constexpr operator int() const { return 4; }
};

template <class T>
struct Four {
  Array<T, 4> values;

  Four() = default;
  KEEL_INLINE Four(T value) : values{value, value, value, value} {}

  template <class ValueOf>
  KEEL_INLINE static Four of(const ValueOf& value_of) {
    Four four;
    four.values = {value_of(0), value_of(1), value_of(2), value_of(3)};
    return four;
  }

  friend KEEL_INLINE Four operator+(const Four& a, const Four& b) {
    return of([&](int i) { return a.values[i] + b.values[i]; });
  }
  friend KEEL_INLINE Four operator-(const Four& a, const Four& b) {
    return of([&](int i) { return a.values[i] - b.values[i]; });
  }
  friend KEEL_INLINE Four operator*(const Four& a, const Four& b) {
    return of([&](int i) { return a.values[i] * b.values[i]; });
  }
  KEEL_INLINE Four& operator+=(const Four& other) { return *this = *this + other; }
};

template <class T, class Count>
using RunOf = std::conditional_t<std::is_same_v<Count, OfFour>, Four<T>, Run<T>>;

template <class T, class Stored>
KEEL_INLINE Four<T> load_run(View<Stored> from, Index at, OfFour /*count*/) {
  using Stack = Chunk<std::remove_const_t<Stored>, 4>;
  const Stack stack = *reinterpret_cast<const Stack*>(from.address(at, 4));
  return Four<T>::of([&](int i) { return static_cast<T>(stack.values[i]); });
}

/// For a run that may start anywhere.
template <class T, class Stored, class Count>
KEEL_INLINE RunOf<T, Count> load_unaligned_run(View<Stored> from, Index at, Count count) {
  if constexpr (std::is_same_v<Count, OfFour>) {
    return Four<T>::of([&](int i) { return static_cast<T>(from[at + i]); });
  } else {
    return load_run<T>(from, at, count);
  }
}

template <class Stored, class T>
KEEL_INLINE void store_run(View<Stored> to, Index at, const Four<T>& four, OfFour /*count*/) {
  Chunk<Stored, 4> stack;
  KEEL_UNROLL
  for (int i = 0; i < 4; ++i) stack.values[i] = static_cast<Stored>(four.values[i]);
  *reinterpret_cast<Chunk<Stored, 4>*>(to.address(at, 4)) = stack;
}

template <class T, class Stored>
KEEL_INLINE Four<T> load_run_shifted(View<Stored> from, Index at, OfFour count, int shift, T edge) {
  const Array<T, 4> run = load_run<T>(from, at, count).values;
  Four<T> four;
  four.values = shift < 0 ? Array<T, 4>{edge, run[0], run[1], run[2]}
                          : Array<T, 4>{run[1], run[2], run[3], edge};
  return four;
}

template <class T, class ValueOf>
KEEL_INLINE Four<T> generate_run(OfFour /*count*/, const ValueOf& value_of) {
  return Four<T>::of(value_of);
}

template <class Work>
struct WalkFours {
  Work work;
  Extent extent;
  Divisor per_block;

  KEEL_HD void operator()([[maybe_unused]] Index number) const {
#ifdef KEEL_GPU_PASS
    const auto [block, within] = per_block.divide(static_cast<int>(number));
    const Int3 four = extent.cell(within);
    work(block, Int3{4 * four[0], four[1], four[2]}, OfFour{});
#endif
  }
};

/// As walk(), for work on cells that takes any type of count. It takes fours where there are enough
/// to fill a GPU.
template <class Work>
void walk_wide(int blocks, const Int3& size, Index bytes, const Work& work) {
  constexpr Index least_cells = 1 << 18;
  const Index cells = blocks * volume_of(size);
  if (!device().is_gpu || size[0] % 4 != 0 || cells < least_cells)
    return walk(blocks, size, bytes, work);
  const Extent extent(replaced(size, 0, size[0] / 4));
  for_each({.count = cells / 4, .bytes = cells * bytes},
           WalkFours<Work>{work, extent, Divisor(extent.volume())});
}

}  // namespace keel::mesh
