#pragma once

#include "keel/runtime/portability.hpp"

namespace keel {

/// A fixed-size array that kernels can use. It may be empty.
template <class T, int N>
struct Array {
  T values[N > 0 ? N : 1];

  static constexpr int size() { return N; }
  KEEL_INLINE constexpr T& operator[](int i) { return values[i]; }
  KEEL_INLINE constexpr const T& operator[](int i) const { return values[i]; }
  KEEL_INLINE constexpr T* begin() { return values; }
  KEEL_INLINE constexpr T* end() { return values + N; }
  KEEL_INLINE constexpr const T* begin() const { return values; }
  KEEL_INLINE constexpr const T* end() const { return values + N; }
  friend bool operator==(const Array&, const Array&) = default;
};

using Int3 = Array<int, 3>;
using Real3 = Array<double, 3>;

}  // namespace keel
