#pragma once

#include "keel/runtime/memory.hpp"
#include "keel/spectral/distribution.hpp"
#include "keel/spectral/legendre_basis.hpp"

namespace keel::spectral {

/// The Legendre transforms of one rank's wavenumbers, between rows of terms, [column][term], and
/// rows of waves, [pair][column]. Sums are in double precision, whatever the type of the waves.
class Legendre {
 public:
  enum class Walk {
    tiles,   ///< The GPU's. The CPU can take it too, slowly, which is how it is tested there.
    panels,  ///< The CPU's.
  };

  /// Values of the basis below `negligible` are left out.
  Legendre(const Distribution& distribution, int rank, double negligible,
           Walk walk = device().is_gpu ? Walk::tiles : Walk::panels);

  Index term_rows() const { return steps_.size(); }
  Index wave_rows() const { return wave_rows_; }
  LegendreBasis basis() const;

  template <class Real>
  void to_waves(View<const Parts<double>> terms, View<Parts<Real>> waves, int fields) const;

  template <class Real>
  void to_terms(View<const Parts<Real>> waves, View<Parts<double>> terms, int fields) const;

 private:
  template <class In, class Out, bool ToWaves>
  void multiply(View<const Parts<In>> in, View<Parts<Out>> out, int fields) const;

  int truncation_;
  Walk walk_;
  Index wave_rows_ = 0;
  Buffer<Column> columns_{"Legendre columns"};
  Buffer<Segment> segments_{"Legendre segments"};
  Buffer<Step> steps_{"Legendre recurrences"};
  Buffer<TermFactors> factors_{"Legendre factors"};
  Buffer<double> seeds_{"Legendre seeds"};
  Buffer<double> sines_squared_{"latitudes"};
  Buffer<int> first_rows_{"rows of ring pairs"};
  Buffer<ProductTile> pair_tiles_{"Legendre tiles"};
  Buffer<ProductTile> term_tiles_{"Legendre tiles"};
  Buffer<int> column_order_{"Legendre tiles"};
};

}  // namespace keel::spectral
