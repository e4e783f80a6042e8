// The values that live on a site. R is a real number or a SIMD pack of them.
#pragma once

#include <type_traits>

#include "keel/runtime/complex.hpp"
#include "keel/runtime/math.hpp"

namespace keel::lattice {

/// A small matrix of complex numbers, stored by rows.
template <class R, int Rows, int Columns>
struct Tensor {
  static constexpr int size = Rows * Columns;
  Complex<R> entries[size];

  KEEL_INLINE Complex<R>& operator()(int row, int column) {
    return entries[row * Columns + column];
  }
  KEEL_INLINE const Complex<R>& operator()(int row, int column) const {
    return entries[row * Columns + column];
  }

  /// The tensor whose i-th entry is `entry(i)`.
  template <class Entry>
  KEEL_INLINE static Tensor from(const Entry& entry) {
    Tensor result;
    KEEL_UNROLL
    for (int i = 0; i < size; ++i) result.entries[i] = entry(i);
    return result;
  }

  KEEL_INLINE static Tensor zero() {
    return from([](int) { return Complex<R>{R(0), R(0)}; });
  }
  KEEL_INLINE static Tensor identity() {
    return from([](int i) { return Complex<R>{R(i / Columns == i % Columns ? 1 : 0), R(0)}; });
  }

  friend KEEL_INLINE Tensor operator+(const Tensor& a, const Tensor& b) {
    return from([&](int i) { return a.entries[i] + b.entries[i]; });
  }
  friend KEEL_INLINE Tensor operator-(const Tensor& a, const Tensor& b) {
    return from([&](int i) { return a.entries[i] - b.entries[i]; });
  }
  friend KEEL_INLINE Tensor operator-(const Tensor& a) {
    return from([&](int i) { return -a.entries[i]; });
  }
  friend KEEL_INLINE Tensor operator*(const R& a, const Tensor& b) {
    return from([&](int i) { return a * b.entries[i]; });
  }
  friend KEEL_INLINE Tensor operator*(const Complex<R>& a, const Tensor& b) {
    return from([&](int i) { return a * b.entries[i]; });
  }
  friend KEEL_INLINE Tensor operator*(const Tensor& a, const R& b) { return b * a; }
  friend KEEL_INLINE Tensor operator*(const Tensor& a, const Complex<R>& b) { return b * a; }
};

template <class R>
using MatrixOf = Tensor<R, 3, 3>;
/// A row for each spin, a column for each colour.
template <class R>
using SpinorOf = Tensor<R, 4, 3>;

using ColourMatrix = MatrixOf<double>;
using ColourVector = Tensor<double, 1, 3>;
using Spinor = SpinorOf<double>;

/// The matrix product. With a colour vector or a spinor on the right, it acts on the colours.
template <class R, int Rows>
KEEL_INLINE Tensor<R, Rows, 3> operator*(const MatrixOf<R>& a, const Tensor<R, Rows, 3>& b) {
  return Tensor<R, Rows, 3>::from([&](int i) {
    const int row = i / 3;
    const int column = i % 3;
    const auto left = [&](int k) -> const Complex<R>& { return a(Rows == 3 ? row : column, k); };
    const auto right = [&](int k) -> const Complex<R>& {
      return Rows == 3 ? b(k, column) : b(row, k);
    };
    return multiply_add(left(2), right(2), multiply_add(left(1), right(1), left(0) * right(0)));
  });
}

template <class R>
KEEL_INLINE MatrixOf<R> adjoint(const MatrixOf<R>& a) {
  return MatrixOf<R>::from([&](int i) { return conj(a(i % 3, i / 3)); });
}

template <class R>
KEEL_INLINE Complex<R> adjoint(const Complex<R>& z) {
  return conj(z);
}

template <class R>
KEEL_INLINE Complex<R> trace(const MatrixOf<R>& a) {
  return a(0, 0) + a(1, 1) + a(2, 2);
}

/// The sum of conj(a) b over the entries.
template <class R, int Rows, int Columns>
KEEL_INLINE Complex<R> dot(const Tensor<R, Rows, Columns>& a, const Tensor<R, Rows, Columns>& b) {
  Complex<R> sum = conj(a.entries[0]) * b.entries[0];
  KEEL_UNROLL
  for (int i = 1; i < Rows * Columns; ++i) {
    sum = multiply_add(conj(a.entries[i]), b.entries[i], sum);
  }
  return sum;
}

template <class R>
KEEL_INLINE Complex<R> dot(const Complex<R>& a, const Complex<R>& b) {
  return conj(a) * b;
}

/// The colour matrix a b^+, summed over the spins.
template <class R, int Rows>
KEEL_INLINE MatrixOf<R> outer(const Tensor<R, Rows, 3>& a, const Tensor<R, Rows, 3>& b) {
  return MatrixOf<R>::from([&](int i) {
    Complex<R> sum = a(0, i / 3) * conj(b(0, i % 3));
    KEEL_UNROLL
    for (int spin = 1; spin < Rows; ++spin) {
      sum = multiply_add(a(spin, i / 3), conj(b(spin, i % 3)), sum);
    }
    return sum;
  });
}

/// Presents a real number, a complex number or a tensor as a row of reals.
template <class T>
struct Shape {
  using Real = T;
  template <class R>
  using With = R;
  static constexpr int reals = 1;

  /// Builds a value from `real(i)`.
  template <class Source>
  KEEL_INLINE static T build(const Source& real) {
    return real(0);
  }
  KEEL_INLINE static T real(const T& value, int /*i*/) { return value; }
};

template <class T>
struct Shape<Complex<T>> {
  using Real = T;
  template <class R>
  using With = Complex<R>;
  static constexpr int reals = 2;

  template <class Source>
  KEEL_INLINE static Complex<T> build(const Source& real) {
    return {real(0), real(1)};
  }
  KEEL_INLINE static const T& real(const Complex<T>& z, int i) { return i == 0 ? z.re : z.im; }
};

template <class T, int Rows, int Columns>
struct Shape<Tensor<T, Rows, Columns>> {
  using Real = T;
  template <class R>
  using With = Tensor<R, Rows, Columns>;
  static constexpr int reals = 2 * Rows * Columns;

  template <class Source>
  KEEL_INLINE static With<T> build(const Source& real) {
    return With<T>::from([&](int i) { return Complex<T>{real(2 * i), real(2 * i + 1)}; });
  }
  KEEL_INLINE static const T& real(const With<T>& tensor, int i) {
    return Shape<Complex<T>>::real(tensor.entries[i / 2], i % 2);
  }
};

/// The type of T's shape whose numbers are of type R.
template <class T, class R>
using Reshaped = typename Shape<T>::template With<R>;

/// The sum of the squares of a value's reals.
template <class T>
KEEL_INLINE auto squared_size(const T& value) {
  if constexpr (Shape<T>::reals == 1) {
    return value * value;
  } else {
    return dot(value, value).re;
  }
}

}  // namespace keel::lattice
