// Kernels between spectral fields and the terms of the Legendre sums. Winds and derivatives are
// made here, from i m and from H[x](n) = (n + 2) e(n + 1) x(n + 1) - (n - 1) e(n) x(n - 1), which
// is cos(latitude) times the derivative in latitude.
#pragma once

#include "keel/spectral/legendre_basis.hpp"

namespace keel::spectral {

/// The field `plain`, or else `i m g zonal + sign H[g meridional]`, where g depends on the degree.
/// Absent fields have empty views.
template <class T>
struct Combination {
  SpectralView<T> plain;
  SpectralView<T> zonal;
  SpectralView<T> meridional;
  double sign = 1;
  View<const double> by_degree;
};

/// Each tile is one segment.
template <class Real>
struct SpectraToTerms {
  static constexpr int team_size = 256;
  LegendreBasis basis;
  Combination<const Real> source;
  View<Parts<double>> terms;
  int fields;
  Divisor width;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const;
};

/// The adjoint of SpectraToTerms.
template <class Real>
struct TermsToSpectra {
  static constexpr int team_size = 256;
  LegendreBasis basis;
  View<const Parts<double>> terms;
  Combination<Real> target;
  bool adding;
  Divisor fields;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const;
};

/// Evaluates a combination up to degree T, in spectral space. Each tile is one segment.
template <class Real>
struct CombineSpectra {
  static constexpr int team_size = 256;
  LegendreBasis basis;
  Combination<const Real> source;
  SpectralView<Real> result;
  Divisor fields;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const;
};

/// The weighted sum of squares of one column of one field, for each index.
template <class Real>
struct SumSquares {
  LegendreBasis basis;
  SpectralView<const Real> spectra;
  View<const double> metric;
  View<double> sums;  ///< [m][field]
  int fields;

  KEEL_HD void operator()(Index i) const;
};

}  // namespace keel::spectral
