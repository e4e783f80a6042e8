// Products of complex numbers, which may be SIMD packs, with factors that are the same in all
// lanes.
#pragma once

#include "keel/runtime/complex.hpp"

namespace keel::spectral {

template <class T, class Factor>
KEEL_INLINE Complex<T> operator*(const Complex<T>& a, const Complex<Factor>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T, class Factor>
KEEL_INLINE Complex<T> scaled(const Complex<T>& a, const Factor& factor) {
  return {a.re * factor, a.im * factor};
}

}  // namespace keel::spectral
