// Complex numbers whose parts may be SIMD packs.
#pragma once

#include "keel/runtime/portability.hpp"

namespace keel::spectral {

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re;
  T im;
};

template <class T>
KEEL_INLINE Complex<T> operator+(const Complex<T>& a, const Complex<T>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T>
KEEL_INLINE Complex<T> operator-(const Complex<T>& a, const Complex<T>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class T, class Factor>
KEEL_INLINE Complex<T> operator*(const Complex<T>& a, const Complex<Factor>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T, class Factor>
KEEL_INLINE Complex<T> scaled(const Complex<T>& a, const Factor& factor) {
  return {a.re * factor, a.im * factor};
}

template <class T>
KEEL_INLINE Complex<T> conjugate(const Complex<T>& a) {
  return {a.re, -a.im};
}

template <class T>
KEEL_INLINE Complex<T> times_i(const Complex<T>& a) {
  return {-a.im, a.re};
}

}  // namespace keel::spectral
