// Vector algebra on Real3.
#pragma once

#include "keel/runtime/array.hpp"
#include "keel/runtime/math.hpp"

namespace keel::flow::vectors {

KEEL_INLINE Real3 operator+(const Real3& a, const Real3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
KEEL_INLINE Real3 operator-(const Real3& a, const Real3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
KEEL_INLINE Real3 operator*(double factor, const Real3& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
KEEL_INLINE double dot(const Real3& a, const Real3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
KEEL_INLINE double length(const Real3& a) { return sqrt(dot(a, a)); }

KEEL_INLINE Real3 cross(const Real3& a, const Real3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

}  // namespace keel::flow::vectors
