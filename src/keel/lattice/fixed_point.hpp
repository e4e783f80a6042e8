// Two 16-bit numbers in the bits of one float word, in the form that each back end reads fastest.
#pragma once

#include "keel/runtime/lanes.hpp"

namespace keel::lattice {

/// The step for numbers up to `largest`. Its last 9 bits are zero, so that its product with the
/// GPU's bias, which has 9, is exact.
template <class Floats>
KEEL_INLINE Floats fixed_point_step(const Floats& largest) {
  using Bits = Lanes<unsigned, width_of<Floats>>;
  const Bits bits = same_bits<Bits>(largest * (1.0F / 32766) + 0x1p-90F);
  return same_bits<Floats>((bits + 0x1ffU) & ~0x1ffU);
}

// `which` is 0 for the low number of a pair and 1 for the high one. A number is its count times
// steps_per_count times the step.

#ifdef KEEL_GPU_PASS
// A GPU converts integers eight times more slowly than it multiplies. So a number is stored with an
// offset of 2^15 and dropped into the mantissa of 2^23, and one multiply-add removes both.
inline namespace gpu_fixed_point {

inline constexpr float steps_per_count = 1;
inline constexpr float fixed_point_bias = 0x1p23F + 0x1p15F;

template <class Floats>
KEEL_INLINE Floats pack_pair(const Floats& low, const Floats& high, const Floats& inverse_step) {
  return same_bits<float>((same_bits<unsigned>(low * inverse_step + fixed_point_bias) & 0xffffU) |
                          same_bits<unsigned>(high * inverse_step + fixed_point_bias) << 16);
}

KEEL_INLINE float unpack_one(float pair, int which, float step) {
  const auto biased = same_bits<float>(splice_halves(0x4b00U, same_bits<unsigned>(pair), which));
  return fmaf(biased, step, -fixed_point_bias * step);
}

KEEL_INLINE float unpack_count(float pair, int which) { return unpack_one(pair, which, 1); }

#else
// A CPU converts at full speed. The high number is the whole word as an integer, chosen as well as
// the low number's bits allow, so that it needs no mask.
inline namespace cpu_fixed_point {

inline constexpr float steps_per_count = 0x1p-16F;

template <class Floats>
KEEL_INLINE Floats pack_pair(const Floats& low, const Floats& high, const Floats& inverse_step) {
  using Bits = Lanes<unsigned, width_of<Floats>>;
  constexpr float rounder = 0x1.8p23F;  // Adding it leaves a signed integer in the last bits.
  const Bits below = same_bits<Bits>(low * inverse_step + rounder) & 0xffffU;
  const Floats given = convert_lanes<float>(same_bits<Lanes<int, width_of<Floats>>>(below));
  const Floats above = high * inverse_step - given * steps_per_count;
  return same_bits<Floats>(below | same_bits<Bits>(above + rounder) << 16);
}

template <class Floats>
KEEL_INLINE Floats unpack_count(const Floats& pair, int which) {
  const auto bits = same_bits<Lanes<unsigned, width_of<Floats>>>(pair);
  return convert_lanes<float>(
      same_bits<Lanes<int, width_of<Floats>>>(which == 0 ? bits << 16 : bits));
}

template <class Floats>
KEEL_INLINE Floats unpack_one(const Floats& pair, int which, const Floats& step) {
  return unpack_count(pair, which) * (step * steps_per_count);
}

#endif
}  // The back end's namespace.

}  // namespace keel::lattice
