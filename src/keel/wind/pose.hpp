#pragma once

#include "keel/wind/tensor.hpp"

namespace keel::wind {

/// Where a body is at one time, and how it moves then.
struct Pose {
  Mat3 turn{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Vec3 shift{};
  Vec3 spin{};
  Vec3 drift{};

  KEEL_INLINE Vec3 placed(const Vec3& at_rest) const { return dot(turn, at_rest) + shift; }
  KEEL_INLINE Vec3 at_rest(const Vec3& placed) const { return dot(placed - shift, turn); }
  KEEL_INLINE Vec3 velocity_at(const Vec3& placed) const { return drift + cross(spin, placed); }
};

}  // namespace keel::wind
