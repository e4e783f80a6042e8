#pragma once

#include "keel/spectral/legendre_basis.hpp"

namespace keel::spectral {

/// The Legendre sums on the CPU, from rows of `width` values to rows of the same width.
/// `order` lists the columns; `bytes` is for the profile.
template <class In, class Out, bool ToWaves>
void multiply_panels(const LegendreBasis& basis, View<const int> order, View<const In> in,
                     View<Out> out, int width, Index bytes);

}  // namespace keel::spectral
