#pragma once

#include <optional>

#include "keel/spectral/fourier.hpp"
#include "keel/spectral/legendre.hpp"
#include "keel/spectral/operators.hpp"
#include "keel/spectral/transposition.hpp"

namespace keel::spectral {

/// Takes one batch of fields on the device through the stages of a transform, and holds the arrays
/// between them: spectra, terms, waves, points. Every function that moves fields is collective.
template <class Real>
class Pipeline {
 public:
  Pipeline(const Distribution& distribution, int rank);

  LegendreBasis basis() const { return legendre_.basis(); }

  /// The device memory that each field of a batch takes.
  Index bytes_per_field() const;

  /// Leaves waves that to_points() can use any number of times.
  void synthesise(const Combination<const Real>& source, int fields);
  void to_points(const GridView<Real>& grid, const RingScaling& scaling);

  /// The adjoint of the two together.
  void analyse(const GridView<const Real>& grid, const RingScaling& scaling,
               const Combination<Real>& target, int fields, bool adding);

 private:
  void make_room(int fields);
  Tiles segment_tiles() const;
  View<Parts<Real>> pair_waves() { return (transposition_ ? pair_waves_ : column_waves_).view(); }

  Index spectral_size_;
  Legendre legendre_;
  Fourier<Real> fourier_;
  std::optional<Transposition<Real>> transposition_;
  int fields_ = 0;
  Buffer<Parts<double>> terms_{"Legendre terms"};
  Buffer<Parts<Real>> column_waves_{"zonal waves"};
  Buffer<Parts<Real>> pair_waves_{"zonal waves"};
  Buffer<Real> pair_points_{"points of ring pairs"};
};

}  // namespace keel::spectral
