// Two 16-bit numbers in the bits of one float word.
//
// A GPU converts integers eight times more slowly than it multiplies. So a number is stored with an
// offset of 2^15 and dropped into the mantissa of 2^23, and one multiply-add removes both.
#pragma once

#include "keel/runtime/lanes.hpp"

namespace keel::lattice {

inline constexpr float fixed_point_bias = 0x1p23F + 0x1p15F;

/// The step for numbers up to `largest`. Its last 9 bits are zero, so that its product with the
/// bias, which has 9, is exact.
template <class Floats>
KEEL_INLINE Floats fixed_point_step(const Floats& largest) {
  using Bits = Lanes<unsigned, width_of<Floats>>;
  const Bits bits = same_bits<Bits>(largest * (1.0F / 32766) + 0x1p-100F);
  return same_bits<Floats>((bits + 0x1ffU) & ~0x1ffU);
}

template <class Floats>
KEEL_INLINE Floats pack_pair(const Floats& low, const Floats& high, const Floats& inverse_step) {
  using Bits = Lanes<unsigned, width_of<Floats>>;
  return same_bits<Floats>((same_bits<Bits>(low * inverse_step + fixed_point_bias) & 0xffffU) |
                           same_bits<Bits>(high * inverse_step + fixed_point_bias) << 16);
}

/// The low number if `which` is 0, or else the high one.
template <class Floats>
KEEL_INLINE Floats unpack_one(const Floats& pair, int which, const Floats& step) {
  using Bits = Lanes<unsigned, width_of<Floats>>;
  const auto biased = same_bits<Floats>(splice_halves(0x4b00U, same_bits<Bits>(pair), which));
#if defined(KEEL_GPU_PASS)
  return fmaf(biased, step, -fixed_point_bias * step);
#else
  return (biased - fixed_point_bias) * step;  // Exact without a fused multiply-add too.
#endif
}

}  // namespace keel::lattice
