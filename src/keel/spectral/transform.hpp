// Spherical-harmonic transforms between triangular truncations and global Gaussian grids.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "keel/spectral/distribution.hpp"
#include "keel/spectral/fields.hpp"

namespace keel::spectral {

inline constexpr double earth_radius = 6371229;

struct TransformOptions {
  double radius = earth_radius;  ///< In metres. Winds and derivatives depend on it.
  int batch = 0;                 ///< The most fields at a time; 0 lets the memory decide.
  bool split_rings = true;       ///< Whether two ranks may share a ring, to even out the points.
};

/// A plan, made once and used for any number of fields, in `float` or `double`.
///
/// It runs on the selected device, spread over all ranks, and every function is collective. Calls
/// on device arrays only queue their work; calls that involve a host array wait for it.
/// Arrays of the wrong size are refused with an Error before anything is written.
template <class Real>
class Transform {
 public:
  Transform(Grid grid, int truncation, const TransformOptions& options = {});
  Transform(Transform&&) noexcept;
  Transform& operator=(Transform&&) noexcept;
  ~Transform();

  const Distribution& distribution() const;

  /// This rank's share of each field: real values in spectral space, and grid points.
  Index spectral_size() const;
  Index points() const;

  /// Fills each group of `grids` that is not empty.
  void inverse(const Spectra<const Real>& spectra, const Grids<Real>& grids);

  /// From u, v and scalars. Other groups of `grids` are ignored.
  void direct(const Grids<const Real>& grids, const Spectra<Real>& spectra);

  /// The adjoints are for the plain sum over grid points, and the sum over coefficients in which
  /// those with m > 0 count twice. That of the inverse adds to `spectra`.
  void inverse_adjoint(const Grids<const Real>& grids, const Spectra<Real>& spectra);
  void direct_adjoint(const Spectra<const Real>& spectra, const Grids<Real>& grids);

  /// The spectra of u cos(latitude) and v cos(latitude), up to the truncation.
  void wind_spectra(const Spectra<const Real>& spectra, const SpectralFields<Real>& u,
                    const SpectralFields<Real>& v);

  /// Each field's root mean square over the sphere, on all ranks. `metric`, if given, weights the
  /// degrees 0 to T.
  std::vector<double> norms(const SpectralFields<const Real>& fields,
                            std::span<const double> metric = {});

 private:
  class Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace keel::spectral
