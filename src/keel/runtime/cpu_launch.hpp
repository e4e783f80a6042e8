#pragma once

#include <cstddef>

#include "keel/runtime/launch.hpp"
#include "keel/runtime/pack.hpp"
#include "keel/runtime/view.hpp"

namespace keel::cpu {

/// On the CPU a team is one thread, which gets its width from SIMD packs.
class Team {
 public:
  Team(Index tile, View<std::byte> scratch) : tile_(tile), scratch_(scratch) {}

  Index tile() const { return tile_; }
  static constexpr int size() { return 1; }
  static constexpr int rank() { return 0; }

  /// The launch's scratch memory, which the team's threads share.
  template <class T>
  View<T> scratch() const {
    return scratch_.as<T>();
  }

  /// Shares the calls `work(i)`, for i below `count`, among the threads. No barrier follows.
  template <class Work>
  KEEL_INLINE void for_each(int count, const Work& work) const {
    for (int i = 0; i < count; ++i) work(i);
  }

  void barrier() const {}

  /// Combines every thread's value in a fixed order. Thread 0 gets the result.
  template <class T, class Combine>
  T reduce(const T& value, const Combine& /*combine*/) const {
    return value;
  }

 private:
  Index tile_;
  View<std::byte> scratch_;
};

View<std::byte> thread_scratch(Index bytes);

// With the sanitizers, one flattened kernel can take over half an hour to compile.
#ifdef KEEL_CHECKED
#define KEEL_FLATTEN
#else
#define KEEL_FLATTEN __attribute__((flatten))
#endif

template <Kernel K>
KEEL_FLATTEN void run_range(const K& shared, Index first, Index last, Index scratch) {
  const K kernel = shared;  // A local copy, which the kernel's stores cannot alias.
  if constexpr (TeamKernel<K>) {
    const View<std::byte> memory = thread_scratch(scratch);
    for (Index tile = first; tile < last; ++tile) kernel(Team(tile, memory));
  } else {
    for (Index i = first; i < last; ++i) kernel(i);
  }
  finish_streaming();
}

template <Kernel K>
void launch(const Tiles& shape, const K& kernel) {
  constexpr Index bytes_worth_a_thread = 16 << 10;
  const Index threads = device().units;
  if (threads == 1 || shape.count == 1 || shape.bytes < 2 * bytes_worth_a_thread) {
    return run_range(kernel, 0, shape.count, shape.scratch_bytes);
  }
  // A fixed share keeps each thread on the memory that it touched first.
#pragma omp parallel for schedule(static)
  for (Index part = 0; part < threads; ++part) {
    run_range(kernel, shape.count * part / threads, shape.count * (part + 1) / threads,
              shape.scratch_bytes);
  }
}

}  // namespace keel::cpu
