#pragma once

#include <vector>

#include "keel/runtime/memory.hpp"
#include "keel/spectral/distribution.hpp"
#include "keel/spectral/fourier_kernel.hpp"

namespace keel::spectral {

/// The Fourier transforms of one rank's ring pairs. Its points are those of the northern rings and
/// then those of the southern, each from north to south; its rows are [pair][wavenumber].
template <class Real>
class Fourier {
 public:
  Fourier(const Distribution& distribution, int rank);

  Index rows() const { return rows_; }
  Index points() const { return points_; }

  void to_points(View<Parts<Real>> waves, const GridView<Real>& grid, int fields,
                 const RingScaling& scaling);
  void to_waves(const GridView<const Real>& grid, View<Parts<Real>> waves, int fields,
                const RingScaling& scaling);

 private:
  /// Pairs that need about the same scratch memory, and so share a launch.
  struct Group {
    int residues;
    int sequences_log2;
    int threads;
    Index size_class = 0;  ///< Above 0 if a team has a unit to itself.
    Index first = 0;
    Index count = 0;
    Index slots = 0;
    Index values = 0;  ///< Read and written, for one field.
  };

  static Group group_for(const SequencePlan& plan);
  static Index turns_per_team(const Group& group, Index turns);
  void launch(TransformRings<Real> kernel);

  Index rows_ = 0;
  Index points_ = 0;
  std::vector<Group> groups_;
  Buffer<RingPair> pairs_{"ring pairs"};
  Buffer<FourierPass> passes_{"Fourier passes"};
  Buffer<Complex<Real>> factors_{"Fourier factors"};
  Buffer<int> orders_{"Fourier orders"};
  Buffer<Complex<Real>> overflow_{"sequences too long for scratch memory"};
};

}  // namespace keel::spectral
