// Hints about caches. They never change a result.
#pragma once

#include <cstring>

#include "keel/runtime/portability.hpp"

namespace keel {

/// Starts to bring a cache line from memory into the second-level cache.
KEEL_INLINE void prefetch([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif !defined(KEEL_GPU_PASS)
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // GCC drops the call of a function that only prefetches.
#endif
}

/// Starts to bring 32 bytes into a GPU's first-level cache, which a prefetch does not do. It takes
/// a copy to do that, so a word of scratch memory is overwritten, some time before the next
/// finish_scratch_copies().
KEEL_INLINE void warm_first_cache([[maybe_unused]] const void* address,
                                  [[maybe_unused]] void* spare_scratch) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto spare = static_cast<unsigned>(__cvta_generic_to_shared(spare_scratch));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(spare), "l"(address));
#endif
}

/// Reads a value from device memory that should not push tables out of the first-level cache.
template <class T>
KEEL_INLINE T read_once(const T& value) {
#ifdef __CUDA_ARCH__
  static_assert(alignof(T) == sizeof(T) && sizeof(T) >= 4);
  unsigned words[sizeof(T) / 4];
  if constexpr (sizeof(T) == 4) {
    asm("ld.global.L1::evict_first.b32 %0, [%1];" : "=r"(words[0]) : "l"(&value));
  } else if constexpr (sizeof(T) == 8) {
    asm("ld.global.L1::evict_first.v2.b32 {%0, %1}, [%2];"
        : "=r"(words[0]), "=r"(words[1])
        : "l"(&value));
  } else {
    KEEL_UNROLL
    for (unsigned i = 0; i < sizeof(T) / 4; i += 4) {
      asm("ld.global.L1::evict_first.v4.b32 {%0, %1, %2, %3}, [%4];"
          : "=r"(words[i]), "=r"(words[i + 1]), "=r"(words[i + 2]), "=r"(words[i + 3])
          : "l"(reinterpret_cast<const unsigned*>(&value) + i));
    }
  }
  T copy;
  memcpy(&copy, words, sizeof(T));
  return copy;
#else
  return value;
#endif
}

}  // namespace keel
