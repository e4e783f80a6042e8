// The group SU(3) and its algebra, the traceless anti-Hermitian matrices.
#pragma once

#include "keel/lattice/tensor.hpp"
#include "keel/runtime/array.hpp"

namespace keel::lattice {

/// Sets the last row to the one that completes two orthonormal rows to an SU(3) matrix.
template <class R>
KEEL_INLINE void complete_last_row(MatrixOf<R>& u) {
  KEEL_UNROLL
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    u(2, i) = conj(multiply_add(-u(0, k), u(1, j), u(0, j) * u(1, k)));
  }
}

template <class R>
KEEL_INLINE Tensor<R, 1, 3> row_of(const MatrixOf<R>& u, int row) {
  return {{u(row, 0), u(row, 1), u(row, 2)}};
}

template <class R>
KEEL_INLINE MatrixOf<R> su3_from_rows(const Tensor<R, 1, 3>& first, const Tensor<R, 1, 3>& second) {
  auto u = MatrixOf<R>::from([&](int i) { return (i < 3 ? first : second).entries[i % 3]; });
  complete_last_row(u);
  return u;
}

/// The SU(3) matrix that Gram-Schmidt makes of the first two rows.
template <class R>
KEEL_INLINE MatrixOf<R> reunitarised(const MatrixOf<R>& u) {
  const auto unit = [](const Tensor<R, 1, 3>& v) { return (R(1) / sqrt(squared_size(v))) * v; };
  const auto first = unit(row_of(u, 0));
  const auto second = row_of(u, 1);
  return su3_from_rows(first, unit(second - dot(first, second) * first));
}

/// The traceless part of (w - w^+) / 2.
template <class R>
KEEL_INLINE MatrixOf<R> to_algebra(const MatrixOf<R>& w) {
  MatrixOf<R> result = R(0.5) * (w - adjoint(w));
  const R mean = trace(result).im * R(1.0 / 3);
  KEEL_UNROLL
  for (int i = 0; i < 3; ++i) result(i, i).im -= mean;
  return result;
}

/// i sum_k p_k lambda_k, with the Gell-Mann matrices lambda.
KEEL_INLINE ColourMatrix algebra_element(const Array<double, 8>& p) {
  const double eighth = p[7] * 0.57735026918962576451;  // 1 / sqrt(3)
  return {{{0, p[2] + eighth},
           {p[1], p[0]},
           {p[4], p[3]},
           {-p[1], p[0]},
           {0, eighth - p[2]},
           {p[6], p[5]},
           {-p[4], p[3]},
           {-p[6], p[5]},
           {0, -2 * eighth}}};
}

/// exp(x) for x in the algebra. Since x^3 = t x + d, with t = Tr x^2 / 2 and d = det x, every power
/// of x is a combination of 1, x and x^2, and only the three coefficients need the series.
template <class R>
KEEL_INLINE MatrixOf<R> exponential(const MatrixOf<R>& given) {
  constexpr int terms = 18;  // 1 / 19! is below the rounding of a double.
  constexpr int most_halvings = 60;
  const R size2 = squared_size(given);
  R shrink = 1;
  int halvings = 0;
  for (; halvings < most_halvings && any_of(size2 * shrink * shrink > 1); ++halvings) {
    shrink = select(size2 * shrink * shrink > 1, shrink * 0.5, shrink);
  }
  const MatrixOf<R> x = shrink * given;
  const MatrixOf<R> x2 = x * x;
  const R t = trace(x2).re * 0.5;
  const Complex<R> d{R(0), dot(x2, x).im * R(1.0 / 3)};

  using Polynomial = Array<Complex<R>, 3>;
  const auto times_x = [&](const Polynomial& f) {
    return Polynomial{{d * f[2], f[0] + t * f[2], f[1]}};
  };
  Polynomial f{{{R(1), R(0)}, {R(0), R(0)}, {R(0), R(0)}}};
  for (int n = terms; n > 0; --n) {
    const R factor = 1.0 / n;
    const Polynomial g = times_x(f);
    f = {{R(1) + factor * g[0], factor * g[1], factor * g[2]}};
  }
  // Each lane is squared as often as it was halved, so no site's result depends on its pack.
  for (; halvings > 0; --halvings) {
    const Polynomial g = times_x(f);
    const Polynomial h = times_x(g);
    const Polynomial old = f;
    KEEL_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Complex<R> square = old[0] * old[i] + old[1] * g[i] + old[2] * h[i];
      f[i] = {select(shrink < 1, square.re, old[i].re), select(shrink < 1, square.im, old[i].im)};
    }
    shrink = shrink * 2;
  }
  MatrixOf<R> result = f[1] * x + f[2] * x2;
  KEEL_UNROLL
  for (int i = 0; i < 3; ++i) result(i, i) = result(i, i) + f[0];
  return result;
}

}  // namespace keel::lattice
