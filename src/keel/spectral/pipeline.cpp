#include "keel/spectral/pipeline.hpp"

#include <limits>

namespace keel::spectral {

template <class Real>
Pipeline<Real>::Pipeline(const Distribution& distribution, int rank)
    : spectral_size_(distribution.spectral_size(rank)),
      legendre_(distribution, rank, std::numeric_limits<Real>::epsilon() / 64),
      fourier_(distribution, rank) {
  if (distribution.ranks() > 1) transposition_.emplace(distribution, rank);
}

template <class Real>
Index Pipeline<Real>::bytes_per_field() const {
  const Index exchanged =
      2 * fourier_.rows() * bytes_of<Parts<Real>> + 3 * fourier_.points() * bytes_of<Real>;
  return legendre_.term_rows() * bytes_of<Parts<double>> +
         legendre_.wave_rows() * bytes_of<Parts<Real>> + (transposition_ ? exchanged : 0);
}

template <class Real>
void Pipeline<Real>::make_room(int fields) {
  fields_ = fields;
  terms_.reset(legendre_.term_rows() * row_width(fields));
  column_waves_.reset(legendre_.wave_rows() * row_width(fields));
  if (!transposition_) return;
  pair_waves_.reset(fourier_.rows() * row_width(fields));
  pair_points_.reset(fourier_.points() * fields);
}

template <class Real>
Tiles Pipeline<Real>::segment_tiles() const {
  return {.count = legendre_.term_rows() / segment_terms,
          .bytes = spectral_size_ * fields_ * (bytes_of<Real> + bytes_of<double>),
          .threads = segment_terms * row_width(fields_)};
}

template <class Real>
void Pipeline<Real>::synthesise(const Combination<const Real>& source, int fields) {
  make_room(fields);
  for_each_tile(segment_tiles(), SpectraToTerms<Real>{basis(), source, terms_.view(), fields,
                                                      Divisor(row_width(fields))});
  legendre_.to_waves<Real>(terms_.view(), column_waves_.view(), fields);
  if (transposition_) transposition_->columns_to_pairs(column_waves_.view(), pair_waves(), fields);
}

template <class Real>
void Pipeline<Real>::to_points(const GridView<Real>& grid, const RingScaling& scaling) {
  if (!transposition_) return fourier_.to_points(pair_waves(), grid, fields_, scaling);
  fourier_.to_points(pair_waves(), one_block(pair_points_.view(), fourier_.points()), fields_,
                     scaling);
  transposition_->pairs_to_band(one_block<const Real>(pair_points_.view(), fourier_.points()), grid,
                                fields_);
}

template <class Real>
void Pipeline<Real>::analyse(const GridView<const Real>& grid, const RingScaling& scaling,
                             const Combination<Real>& target, int fields, bool adding) {
  make_room(fields);
  if (transposition_) {
    transposition_->band_to_pairs(grid, one_block(pair_points_.view(), fourier_.points()), fields);
    fourier_.to_waves(one_block<const Real>(pair_points_.view(), fourier_.points()), pair_waves(),
                      fields, scaling);
    transposition_->pairs_to_columns(pair_waves(), column_waves_.view(), fields);
  } else {
    fourier_.to_waves(grid, pair_waves(), fields, scaling);
  }
  legendre_.to_terms<Real>(column_waves_.view(), terms_.view(), fields);
  for_each_tile(segment_tiles(),
                TermsToSpectra<Real>{basis(), terms_.view(), target, adding, Divisor(fields)});
}

template class Pipeline<float>;
template class Pipeline<double>;

}  // namespace keel::spectral
