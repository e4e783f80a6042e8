// Vector algebra for the geometry of bodies, on the host.
#pragma once

#include <cmath>

#include "keel/runtime/array.hpp"

namespace keel::flow::vectors {

inline Real3 operator+(const Real3& a, const Real3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Real3 operator-(const Real3& a, const Real3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Real3 operator*(double factor, const Real3& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
inline double dot(const Real3& a, const Real3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(const Real3& a) { return std::sqrt(dot(a, a)); }

inline Real3 cross(const Real3& a, const Real3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

}  // namespace keel::flow::vectors
