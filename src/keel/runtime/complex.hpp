// Complex numbers over a scalar or a SIMD pack, which std::complex allows in neither kernels nor
// packs.
#pragma once

#include <type_traits>

#include "keel/runtime/portability.hpp"

namespace keel {

/// A GPU moves an aligned pair of scalars with one instruction.
template <class R>
struct alignas(std::is_arithmetic_v<R> ? 2 * sizeof(R) : alignof(R)) Complex {
  R re;
  R im;

  friend KEEL_INLINE Complex operator+(const Complex& a, const Complex& b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend KEEL_INLINE Complex operator-(const Complex& a, const Complex& b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend KEEL_INLINE Complex operator-(const Complex& a) { return {-a.re, -a.im}; }
  friend KEEL_INLINE Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  friend KEEL_INLINE Complex operator+(const Complex& a, const R& b) { return {a.re + b, a.im}; }
  friend KEEL_INLINE Complex operator+(const R& a, const Complex& b) { return b + a; }
  friend KEEL_INLINE Complex operator-(const Complex& a, const R& b) { return {a.re - b, a.im}; }
  friend KEEL_INLINE Complex operator-(const R& a, const Complex& b) { return {a - b.re, -b.im}; }
  friend KEEL_INLINE Complex operator*(const R& a, const Complex& b) {
    return {a * b.re, a * b.im};
  }
  friend KEEL_INLINE Complex operator*(const Complex& a, const R& b) { return b * a; }
};

template <class R>
KEEL_INLINE Complex<R> conj(const Complex<R>& z) {
  return {z.re, -z.im};
}

template <class R>
KEEL_INLINE Complex<R> times_i(const Complex<R>& z) {
  return {-z.im, z.re};
}

template <class R>
KEEL_INLINE R norm2(const Complex<R>& z) {
  return z.re * z.re + z.im * z.im;
}

/// a * b + c, ordered so that it compiles to four fused multiply-adds.
template <class R>
KEEL_INLINE Complex<R> multiply_add(const Complex<R>& a, const Complex<R>& b, const Complex<R>& c) {
  return {c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re};
}

}  // namespace keel
