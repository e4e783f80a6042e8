// Vectors and matrices of three dimensions. A 2-D mesh leaves the third component at zero.
#pragma once

#include "keel/runtime/math.hpp"
#include "keel/runtime/portability.hpp"

namespace keel::wind {

using keel::max;
using keel::min;

struct Vec3 {
  double x, y, z;

  KEEL_INLINE double operator[](int i) const { return i == 0 ? x : i == 1 ? y : z; }
  KEEL_INLINE double& operator[](int i) { return i == 0 ? x : i == 1 ? y : z; }
  friend bool operator==(const Vec3&, const Vec3&) = default;
};

/// Three rows. In a gradient, row i is the gradient of component i.
struct Mat3 {
  Vec3 x, y, z;

  friend bool operator==(const Mat3&, const Mat3&) = default;
};

template <class T>
concept Tensor = std::is_same_v<T, Vec3> || std::is_same_v<T, Mat3>;

template <Tensor T>
KEEL_INLINE T operator+(const T& a, const T& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <Tensor T>
KEEL_INLINE T operator-(const T& a, const T& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <Tensor T>
KEEL_INLINE T operator-(const T& a) {
  return {-a.x, -a.y, -a.z};
}
template <Tensor T>
KEEL_INLINE T operator*(double factor, const T& a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}
template <Tensor T>
KEEL_INLINE void operator+=(T& a, const T& b) {
  a = a + b;
}
template <Tensor T>
KEEL_INLINE void operator-=(T& a, const T& b) {
  a = a - b;
}

KEEL_INLINE double dot(double a, double b) { return a * b; }
KEEL_INLINE double dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KEEL_INLINE Vec3 dot(const Mat3& a, const Vec3& b) {
  return {dot(a.x, b), dot(a.y, b), dot(a.z, b)};
}
KEEL_INLINE Vec3 dot(const Vec3& a, const Mat3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KEEL_INLINE Mat3 dot(const Mat3& a, const Mat3& b) {
  return {dot(a.x, b), dot(a.y, b), dot(a.z, b)};
}

/// The sum of the products of all components.
KEEL_INLINE double contract(const Mat3& a, const Mat3& b) {
  return dot(a.x, b.x) + dot(a.y, b.y) + dot(a.z, b.z);
}

KEEL_INLINE Vec3 outer(double a, const Vec3& b) { return a * b; }
KEEL_INLINE Mat3 outer(const Vec3& a, const Vec3& b) { return {a.x * b, a.y * b, a.z * b}; }

/// The type of the gradient of a double or a Vec3.
template <class T>
using GradientOf = decltype(outer(T{}, Vec3{}));

KEEL_INLINE Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KEEL_INLINE double length(const Vec3& a) { return sqrt(dot(a, a)); }
KEEL_INLINE Vec3 unit(const Vec3& a) { return (1 / length(a)) * a; }

/// The part of `a` that is at right angles to a unit vector.
KEEL_INLINE Vec3 tangential(const Vec3& a, const Vec3& normal) {
  return a - dot(a, normal) * normal;
}

KEEL_INLINE Vec3 min(const Vec3& a, const Vec3& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
KEEL_INLINE Vec3 max(const Vec3& a, const Vec3& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

/// Component by component.
KEEL_INLINE double times(double a, double b) { return a * b; }
KEEL_INLINE Vec3 times(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

KEEL_INLINE Mat3 identity(double scale = 1) {
  return {{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}};
}
KEEL_INLINE double trace(const Mat3& a) { return a.x.x + a.y.y + a.z.z; }

KEEL_INLINE Mat3 transposed(const Mat3& a) {
  return {{a.x.x, a.y.x, a.z.x}, {a.x.y, a.y.y, a.z.y}, {a.x.z, a.y.z, a.z.z}};
}

/// The matrix that takes b to a x b.
KEEL_INLINE Mat3 cross_matrix(const Vec3& a) {
  return {{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}};
}

template <class T>
KEEL_INLINE T mean(const T& a, const T& b) {
  return 0.5 * (a + b);
}

}  // namespace keel::wind
