// The generator behind random.hpp, for kernels.
#pragma once

#include "keel/lattice/random.hpp"
#include "keel/lattice/site.hpp"

// Random123 knows nvcc's device pass but not HIP's, and its vector types are of no use here.
#define R123_CUDA_DEVICE KEEL_HD
#define R123_USE_SSE 0
#define R123_USE_AES_NI 0
#define R123_USE_PHILOX_64BIT 0
#include <Random123/philox.h>

namespace keel::lattice {

/// The Philox 4x32-10 stream of one copy of one site. Chains on disk depend on how the counter is
/// filled: 48 bits of position, 16 of use, 32 of step, 16 of copy and 16 that count the calls.
class SiteRandom {
 public:
  KEEL_HD SiteRandom(const Draw& draw, Index position, int copy)
      : key_{{static_cast<std::uint32_t>(draw.seed), static_cast<std::uint32_t>(draw.seed >> 32)}},
        counter_{{static_cast<std::uint32_t>(position),
                  static_cast<std::uint32_t>(position >> 32) | std::uint32_t{draw.use} << 16,
                  draw.step, static_cast<std::uint32_t>(copy) << 16}} {}

  KEEL_INLINE SiteRandom(const Draw& draw, const Site<double>& site)
      : SiteRandom(draw, site.map.global[site.number()], site.copy) {}

  /// Two numbers in (0, 1).
  KEEL_HD Array<double, 2> uniform_pair() {
    const philox4x32_ctr_t bits = philox4x32_R(10, counter_, key_);
    ++counter_.v[3];
    const auto to_unit = [](std::uint64_t high, std::uint64_t low) {
      return (static_cast<double>(high << 20 | low >> 12) + 0.5) * 0x1p-52;
    };
    return {{to_unit(bits.v[0], bits.v[1]), to_unit(bits.v[2], bits.v[3])}};
  }

  /// A complex number with the weight exp(-|z|^2).
  KEEL_HD Complex<double> gaussian() {
    const Array<double, 2> u = uniform_pair();
    return sqrt(-std::log(u[0])) * turn(u[1]);
  }

  /// exp(2 pi i fraction)
  KEEL_HD static Complex<double> turn(double fraction) {
    const double angle = 6.283185307179586477 * fraction;
    return {std::cos(angle), std::sin(angle)};
  }

 private:
  philox4x32_key_t key_;
  philox4x32_ctr_t counter_;
};

}  // namespace keel::lattice
