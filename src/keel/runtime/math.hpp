// Arithmetic that reads the same for a scalar and for a SIMD pack. Comparing two packs gives a
// mask, so physics uses select() where scalar code would branch.
#pragma once

#include <cmath>
#include <type_traits>

#include "keel/runtime/portability.hpp"

namespace keel {

template <class T>
concept Scalar = std::is_arithmetic_v<T>;

template <class Mask, class T>
KEEL_INLINE T select(const Mask& condition, const T& if_true,
                     const std::type_identity_t<T>& if_false) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return condition ? if_true : if_false;
  } else {
    T result = if_false;
    where(condition, result) = if_true;
    return result;
  }
}

// The SIMD library supplies the functions of these names for packs.
template <Scalar T>
KEEL_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <Scalar T>
KEEL_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

KEEL_INLINE bool any_of(bool condition) { return condition; }
KEEL_INLINE bool all_of(bool condition) { return condition; }

using std::abs;
using std::sqrt;

/// 1 / x to within an ulp or two, for x neither zero nor subnormal. A GPU's division spends most of
/// its instructions on those cases and on the last bit.
template <class Real>
KEEL_INLINE Real reciprocal(const Real& x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, double>) {
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double error = fma(-x, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);
  } else if constexpr (std::is_same_v<Real, float>) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  }
#endif
  return Real(1) / x;
}

/// 1 / sqrt(x) on the same terms as reciprocal().
template <class Real>
KEEL_INLINE Real reciprocal_sqrt(const Real& x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, double>) {
    double guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double error = fma(-x * guess, guess, 1.0);
    return fma(guess * error, fma(0.375, error, 0.5), guess);
  }
#endif
  return Real(1) / sqrt(x);
}

/// False for NaN and for infinities.
template <class Real>
KEEL_INLINE auto is_finite(const Real& x) {
  return abs(x) < Real(HUGE_VALF);
}

/// The same bits as another type of the same size.
template <class To, class From>
KEEL_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(to));
  return to;
}

}  // namespace keel
