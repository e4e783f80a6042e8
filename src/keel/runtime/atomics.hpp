// Integer atomics, whose results do not depend on the order of the threads.
// There are no floating-point ones, because their sums would.
#pragma once

#include <cstdint>

#include "keel/runtime/portability.hpp"

namespace keel {

using Counter = unsigned long long;  // The type that CUDA's and HIP's 64-bit atomics take.

KEEL_INLINE Counter atomic_add(Counter& target, Counter amount) {
#ifdef KEEL_ON_GPU
  return atomicAdd(&target, amount);
#else
  return __atomic_fetch_add(&target, amount, __ATOMIC_RELAXED);
#endif
}

KEEL_INLINE void atomic_max(Counter& target, Counter value) {
#ifdef KEEL_ON_GPU
  if (value > *static_cast<volatile Counter*>(&target)) atomicMax(&target, value);
#else
  Counter seen = __atomic_load_n(&target, __ATOMIC_RELAXED);
  while (value > seen && !__atomic_compare_exchange_n(&target, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

/// Non-negative doubles have the same order as their bits, so atomic_max() serves them too.
KEEL_INLINE Counter ordered_bits(double value) {
  Counter bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(bits));
  return bits;
}

KEEL_INLINE double from_ordered_bits(Counter bits) {
  double value = 0;
  __builtin_memcpy(&value, &bits, sizeof(value));
  return value;
}

}  // namespace keel
