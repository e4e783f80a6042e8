#include "keel/spectral/operators.hpp"
#include "keel/runtime/kernel.hpp"

namespace keel::spectral {

using Coefficient = Complex<double>;

/// The degrees of one column, counted by k = n - m, and the segment of it that a tile works on.
struct Degrees {
  KEEL_INLINE Degrees(const LegendreBasis& basis, Index segment)
      : column(basis.columns[basis.segments[segment].column]),
        factors(basis.factors.sub(column.first_term(), column.terms)),
        last(basis.truncation - column.m),
        first_term(static_cast<int>(segment - column.first_segment) * segment_terms),
        terms(min(segment_terms, column.terms - first_term)) {}

  /// For k up to one past the last.
  KEEL_INLINE double epsilon(int k) const {
    return k == 0 ? 0 : factors[(k - 1) / 2].epsilon[(k - 1) % 2];
  }

  /// Zero outside the truncation. The imaginary parts of m = 0 are ignored, whatever they hold.
  template <class T>
  KEEL_INLINE Coefficient read(const SpectralView<T>& spectra, int k, int field) const {
    if (k < 0 || k > last) return {0, 0};
    const Coefficient value = spectra.coefficient(column.first_value + 2 * k, field);
    return {value.re, column.m == 0 ? 0 : value.im};
  }

  template <class Real>
  KEEL_INLINE void write(const SpectralView<Real>& spectra, int k, int field, Coefficient value,
                         bool adding) const {
    const Index row = column.first_value + 2 * k;
    if (column.m == 0) value.im = 0;
    if (adding) value = value + spectra.coefficient(row, field);
    spectra.values[row * spectra.stride + field] = static_cast<Real>(value.re);
    spectra.values[(row + 1) * spectra.stride + field] = static_cast<Real>(value.im);
  }

  template <class T>
  KEEL_INLINE Coefficient combine(const Combination<T>& source, int k, int field) const {
    if (!source.plain.values.empty()) return read(source.plain, k, field);
    const int n = column.m + k;
    Coefficient sum{0, 0};
    const auto add = [&](const Coefficient& value, int degree, double factor) {
      if (degree > 0) sum = sum + scaled(value, factor * source.by_degree[degree]);
    };
    if (k < last)
      add(read(source.meridional, k + 1, field), n + 1, source.sign * (n + 2) * epsilon(k + 1));
    if (k > 0 && k <= last + 1)
      add(read(source.meridional, k - 1, field), n - 1, source.sign * (1 - n) * epsilon(k));
    if (k <= last && !source.zonal.values.empty())
      add(times_i(read(source.zonal, k, field)), n, column.m);
    return sum;
  }

  Column column;
  View<const TermFactors> factors;
  int last;
  int first_term;
  int terms;
};

template <class Real>
template <class Team>
KEEL_HD void SpectraToTerms<Real>::operator()(const Team& team) const {
  const Degrees degrees(basis, team.tile());
  team.for_each(degrees.terms * width.value(), [&](int item) {
    const auto [row, field] = width.divide(item);
    const int l = degrees.first_term + row;
    Parts<double> parts{};
    if (field < fields) {
      const Coefficient even = degrees.combine(source, 2 * l, field);
      const Coefficient odd = degrees.combine(source, 2 * l + 1, field);
      const Coefficient next_even = degrees.combine(source, 2 * l + 2, field);
      const TermFactors& factors = degrees.factors[l];
      parts = {scaled(scaled(even, factors.epsilon[0]) + scaled(next_even, factors.epsilon[1]),
                      factors.scale),
               scaled(odd, factors.scale)};
    }
    terms[(degrees.column.first_term() + l) * width.value() + field] = parts;
  });
}

template <class Real>
template <class Team>
KEEL_HD void TermsToSpectra<Real>::operator()(const Team& team) const {
  const Degrees degrees(basis, team.tile());
  const int m = degrees.column.m;
  team.for_each(degrees.terms * fields.value(), [&](int item) {
    const auto place = fields.divide(item);
    const int l = degrees.first_term + place.quotient;
    const int field = place.remainder;
    const auto term = [&](int number) {
      if (number < 0 || number >= degrees.column.terms) return Parts<double>{};
      const Parts<double> parts =
          terms[(degrees.column.first_term() + number) * row_width(fields.value()) + field];
      const double scale = degrees.factors[number].scale;
      return Parts<double>{scaled(parts.symmetric, scale), scaled(parts.antisymmetric, scale)};
    };
    const auto even_of = [&](int number, const Parts<double>& below, const Parts<double>& above) {
      if (number >= degrees.column.terms) return Coefficient{0, 0};
      return scaled(below.symmetric, degrees.epsilon(2 * number)) +
             scaled(above.symmetric, degrees.epsilon(2 * number + 1));
    };
    const Parts<double> before = term(l - 1);
    const Parts<double> here = term(l);
    // The projections on the degrees with k from 2l - 1 to 2l + 2.
    Coefficient sums[4] = {
        before.antisymmetric, even_of(l, before, here), here.antisymmetric, {0, 0}};
    if (target.plain.values.empty()) sums[3] = even_of(l + 1, here, term(l + 1));
    KEEL_UNROLL
    for (int parity = 0; parity < 2; ++parity) {
      const int k = 2 * l + parity;
      const int n = m + k;
      if (k > degrees.last) break;
      if (!target.plain.values.empty()) {
        degrees.write(target.plain, k, field, sums[parity + 1], adding);
        continue;
      }
      const double factor = target.by_degree[n];
      const Coefficient transposed = scaled(sums[parity], (n + 1) * degrees.epsilon(k)) -
                                     scaled(sums[parity + 2], n * degrees.epsilon(k + 1));
      degrees.write(target.meridional, k, field, scaled(transposed, target.sign * factor), adding);
      if (target.zonal.values.empty()) continue;
      degrees.write(target.zonal, k, field, scaled(times_i(sums[parity + 1]), -m * factor), adding);
    }
  });
}

template <class Real>
template <class Team>
KEEL_HD void CombineSpectra<Real>::operator()(const Team& team) const {
  const Degrees degrees(basis, team.tile());
  team.for_each(2 * degrees.terms * fields.value(), [&](int item) {
    const auto [row, field] = fields.divide(item);
    const int k = 2 * degrees.first_term + row;
    if (k <= degrees.last)
      degrees.write(result, k, field, degrees.combine(source, k, field), false);
  });
}

template <class Real>
KEEL_HD void SumSquares<Real>::operator()(Index i) const {
  const Degrees degrees(basis, basis.columns[i / fields].first_segment);
  const int field = static_cast<int>(i % fields);
  const int m = degrees.column.m;
  double sum = 0;
  for (int k = 0; k <= degrees.last; ++k) {
    const Coefficient value = degrees.read(spectra, k, field);
    sum += metric[m + k] * (value.re * value.re + value.im * value.im);
  }
  sums[Index{m} * fields + field] = m == 0 ? sum : 2 * sum;
}

}  // namespace keel::spectral

KEEL_KERNEL(keel::spectral::SpectraToTerms<float>);
KEEL_KERNEL(keel::spectral::SpectraToTerms<double>);
KEEL_KERNEL(keel::spectral::TermsToSpectra<float>);
KEEL_KERNEL(keel::spectral::TermsToSpectra<double>);
KEEL_KERNEL(keel::spectral::CombineSpectra<float>);
KEEL_KERNEL(keel::spectral::CombineSpectra<double>);
KEEL_KERNEL(keel::spectral::SumSquares<float>);
KEEL_KERNEL(keel::spectral::SumSquares<double>);
