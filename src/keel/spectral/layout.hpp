// The arrays that the stages of a transform hand to each other, as kernels see them.
#pragma once

#include "keel/runtime/divisor.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/runtime/view.hpp"
#include "keel/spectral/complex.hpp"

namespace keel::spectral {

/// One field's parts that are symmetric and antisymmetric about the equator.
template <class T>
struct alignas(4 * sizeof(T)) Parts {
  Complex<T> symmetric;
  Complex<T> antisymmetric;
};

/// Between stages, arrays are rows of Parts, one for each field. An even number of them makes a
/// row whole cache lines on a CPU and whole matrix tiles on a GPU.
KEEL_INLINE constexpr int row_width(int fields) { return round_up(fields, 2); }

template <class T>
struct SpectralView {
  View<T> values;
  Index stride = 0;

  /// `row` is that of the real part.
  KEEL_INLINE Complex<double> coefficient(Index row, int field) const {
    return {values[row * stride + field], values[(row + 1) * stride + field]};
  }
};

template <class T>
struct GridView {
  View<T> values;
  Divisor nproma;  ///< No more than the number of points, which fits an int.
  Index field_stride = 0;
  Index block_stride = 0;

  KEEL_INLINE Index offset(int point, int field) const {
    const auto [block, slot] = nproma.divide(point);
    return block * block_stride + field * field_stride + slot;
  }
};

}  // namespace keel::spectral
