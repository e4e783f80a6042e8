// Discrete Fourier transforms short enough to be done in registers.
#pragma once

#include <numeric>
#include <type_traits>
#include <utility>

#include "keel/runtime/array.hpp"
#include "keel/runtime/lambda.hpp"
#include "keel/spectral/complex.hpp"

namespace keel::spectral {

/// The lengths for which a pass of the ring transform is compiled.
using Radices = std::integer_sequence<int, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16>;

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

template <class Work, int... I>
KEEL_INLINE void for_each_constant(std::integer_sequence<int, I...> /*values*/, const Work& work) {
  (work(Constant<I>{}), ...);
}

/// cos(2 pi k / n) for k >= 0, by its series, because std::cos is not constexpr.
constexpr double cosine_of_turn(int k, int n) {
  k = k % n > n / 2 ? n - k % n : k % n;
  if (4 * k == n) return 0;
  const long double angle = 6.283185307179586476925286766559L * k / n;
  long double sum = 1;
  for (int order = 40; order > 0; order -= 2) sum = 1 - sum * angle * angle / (order * (order - 1));
  return static_cast<double>(sum);
}

template <int K, int N>
inline constexpr double turn_cosine = cosine_of_turn(K, N);

template <int K, int N>
inline constexpr double turn_sine = cosine_of_turn(4 * K + 3 * N, 4 * N);

/// The first of the two factors into which a length is split, or the length itself if it is prime.
template <int N>
inline constexpr int first_factor = N % 4 == 0 && N > 4 ? 4
                                    : N % 2 == 0        ? 2
                                    : N % 3 == 0        ? 3
                                                        : N;

template <int A, int B>
inline constexpr bool coprime = std::gcd(A, B) == 1;

/// x exp(2 pi i K / N).
template <class Real, int K, int N, class V>
KEEL_INLINE Complex<V> turned(const Complex<V>& x) {
  if constexpr (K == 0) {
    return x;
  } else if constexpr (4 * K == N) {
    return times_i(x);
  } else {
    return x * Complex<Real>{Real(turn_cosine<K, N>), Real(turn_sine<K, N>)};
  }
}

/// x[k] becomes the sum over j of x[j] exp(+2 pi i j k / N). `V` is `Real` or a pack of it.
template <class Real, class V, int N>
KEEL_INLINE void butterfly(Array<Complex<V>, N>& x) {
  constexpr int a = first_factor<N>;
  constexpr int b = N / a;
  if constexpr (N == 2) {
    x = {x[0] + x[1], x[0] - x[1]};
  } else if constexpr (b == 1 && N > 2) {
    Array<Complex<V>, N> paired = x;
    KEEL_UNROLL
    for (int j = 1; j <= N / 2; ++j) {
      paired[j] = x[j] + x[N - j];
      paired[N - j] = times_i(x[j] - x[N - j]);
      x[0] = x[0] + paired[j];
    }
    for_each_constant(std::make_integer_sequence<int, N / 2>{}, [&](auto output) KEEL_LAMBDA {
      constexpr int k = decltype(output)::value + 1;
      Complex<V> even = paired[0] + scaled(paired[1], Real(turn_cosine<k, N>));
      Complex<V> odd = scaled(paired[N - 1], Real(turn_sine<k, N>));
      for_each_constant(std::make_integer_sequence<int, N / 2 - 1>{}, [&](auto input) KEEL_LAMBDA {
        constexpr int j = decltype(input)::value + 2;
        even = even + scaled(paired[j], Real(turn_cosine<j * k, N>));
        odd = odd + scaled(paired[N - j], Real(turn_sine<j * k, N>));
      });
      x[k] = even + odd;
      x[N - k] = even - odd;
    });
  } else if constexpr (b > 1) {
    // Coprime factors need no twiddles between them, only another order (Good and Thomas).
    Array<Array<Complex<V>, b>, a> rows;
    for_each_constant(std::make_integer_sequence<int, b>{}, [&](auto column_number) KEEL_LAMBDA {
      constexpr int j = decltype(column_number)::value;
      Array<Complex<V>, a> column;
      KEEL_UNROLL
      for (int i = 0; i < a; ++i) column[i] = x[(b * i + (coprime<a, b> ? a : 1) * j) % N];
      butterfly<Real>(column);
      for_each_constant(std::make_integer_sequence<int, a>{}, [&](auto row_number) KEEL_LAMBDA {
        constexpr int i = decltype(row_number)::value;
        rows[i][j] = turned<Real, (coprime<a, b> ? 0 : i * j), N>(column[i]);
      });
    });
    KEEL_UNROLL
    for (int i = 0; i < a; ++i) butterfly<Real>(rows[i]);
    KEEL_UNROLL
    for (int k = 0; k < N; ++k) x[k] = rows[k % a][coprime<a, b> ? k % b : k / a];
  }
}

}  // namespace keel::spectral
