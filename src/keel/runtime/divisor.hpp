#pragma once

#include <cstdint>

#include "keel/runtime/portability.hpp"

namespace keel {

/// Divides numbers in [0, 2^31) by a fixed one with a multiplication and a shift. A GPU has no
/// integer divider, and kernels divide to turn a flat index into coordinates.
class Divisor {
 public:
  struct Result {
    int quotient;
    int remainder;
  };

  Divisor() = default;
  KEEL_HD constexpr explicit Divisor(int value) : value_(value) {
    while ((Index{1} << (shift_ - 31)) < value) ++shift_;
    multiplier_ = static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + value - 1) / value);
  }

  KEEL_INLINE constexpr int value() const { return value_; }

  KEEL_INLINE constexpr Result divide(int n) const {
    const std::uint64_t product = std::uint64_t{static_cast<std::uint32_t>(n)} * multiplier_;
    const int quotient = static_cast<int>(product >> shift_);
    return {quotient, n - quotient * value_};
  }

 private:
  int value_ = 1;
  int shift_ = 31;
  std::uint32_t multiplier_ = 1U << 31;
};

}  // namespace keel
