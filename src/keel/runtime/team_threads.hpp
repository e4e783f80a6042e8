// For kernels whose threads keep values in registers from one barrier to the next. The CPU plays
// the threads one after another, so such a kernel can be tested where there is no GPU.
#pragma once

#include "keel/runtime/array.hpp"

namespace keel {

/// One value for each thread of a team that is launched with all its `Threads`.
template <class T, int Threads>
class PerThread {
 public:
  /// Every thread calls `work(rank, its value)`. No barrier follows.
  template <class Team, class Work>
  KEEL_INLINE void each([[maybe_unused]] const Team& team, const Work& work) {
#ifdef KEEL_GPU_PASS
    int rank = team.rank();
#ifdef __CUDA_ARCH__
    // Otherwise all that follows from the rank is computed once and kept, and crowds out the
    // values.
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(rank));
#endif
    work(rank, values_[0]);
#else
    for (int rank = 0; rank < Threads; ++rank) work(rank, values_[rank]);
#endif
  }

 private:
#ifdef KEEL_GPU_PASS
  Array<T, 1> values_{};
#else
  Array<T, Threads> values_{};
#endif
};

/// Starts to copy 16 aligned bytes into scratch memory.
KEEL_INLINE void start_scratch_copy(void* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from));
#else
  __builtin_memcpy(__builtin_assume_aligned(to, 16), __builtin_assume_aligned(from, 16), 16);
#endif
}

/// The same for one value.
KEEL_INLINE void start_value_copy(double& to, const double& from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(&to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(address), "l"(&from));
#else
  to = from;
#endif
}

/// Waits for the copies that this thread started. Others see them after the next barrier.
KEEL_INLINE void finish_scratch_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace keel
