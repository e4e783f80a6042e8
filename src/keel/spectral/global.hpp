// Moves whole fields, each held by one rank, to and from the shares of all ranks.
// The arrays are in host memory, and every function is collective.
#pragma once

#include <span>

#include "keel/spectral/distribution.hpp"
#include "keel/spectral/fields.hpp"

namespace keel::spectral {

/// `owners` gives a rank for each field of `shares`. `whole` holds the fields that this rank owns.
/// `Fields` is SpectralFields or GridFields.
template <template <class> class Fields, class Real>
void scatter(const Distribution& distribution, std::span<const int> owners,
             const Fields<const Real>& whole, const Fields<Real>& shares);

template <template <class> class Fields, class Real>
void gather(const Distribution& distribution, std::span<const int> owners,
            const Fields<const Real>& shares, const Fields<Real>& whole);

}  // namespace keel::spectral
