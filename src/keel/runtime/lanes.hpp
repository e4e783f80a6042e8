// Packs of a chosen width, and the operations that move values between lanes or between types.
// A width of 1 is a plain scalar, on the CPU too. Only kernel sources include this.
#pragma once

#include <cstdint>
#include <type_traits>

#include "keel/runtime/array.hpp"
#include "keel/runtime/pack.hpp"

namespace keel {

/// `Lanes<T, n>` holds n values of type T. `Pack<T>` is `Lanes<T, lanes<T>>`.
template <class T, int n>
struct LanesOf;

template <class T>
struct LanesOf<T, 1> {
  using Type = T;
};

template <class T, int n>
using Lanes = typename LanesOf<T, n>::Type;

template <class P>
struct LaneTraits {
  using Element = P;
  static constexpr int width = 1;
};

template <class P>
using ElementOf = typename LaneTraits<P>::Element;

template <class P>
inline constexpr int width_of = LaneTraits<P>::width;

/// Converts each lane's value to type T.
template <class T, Scalar From>
KEEL_INLINE T convert_lanes(From value) {
  return static_cast<T>(value);
}

template <Scalar T>
KEEL_INLINE T sum_of_lanes(T value) {
  return value;
}

template <Scalar T>
KEEL_INLINE T largest_lane(T value) {
  return value;
}

/// A constant in every lane, rounded to the lanes' type.
template <class P>
KEEL_INLINE P broadcast(double value) {
  return P(static_cast<ElementOf<P>>(value));
}

/// 32 bits whose upper half is `upper`, and whose lower half is half 0 (low) or 1 of `word`.
template <class Bits>
KEEL_INLINE Bits splice_halves(unsigned upper, const Bits& word, int half) {
#ifdef __CUDA_ARCH__
  return __byte_perm(word, upper, half == 0 ? 0x5410 : 0x5432);
#else
  return (half == 0 ? word & 0xffffU : word >> 16) | upper << 16;
#endif
}

/// Adjacent values that a GPU thread moves with one instruction.
template <class T, int n>
struct alignas(sizeof(T) * n) Chunk {
  T values[n];
};

/// Loads a value that nobody will read again soon, so that it displaces little from the caches.
template <class T>
KEEL_INLINE T load_once(const T* address) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 16) {
    return same_bits<T>(__ldcs(reinterpret_cast<const int4*>(address)));
  } else
#endif
  {
    return *address;
  }
}

#ifndef KEEL_GPU_PASS

template <class T, int n>
struct LanesOf {
  using Type = std::experimental::simd<T, std::experimental::simd_abi::deduce_t<T, n>>;
};

template <class T, class Abi>
struct LaneTraits<std::experimental::simd<T, Abi>> {
  using Element = T;
  static constexpr int width = std::experimental::simd<T, Abi>::size();
};

template <class T, class From, class Abi>
KEEL_INLINE auto convert_lanes(const std::experimental::simd<From, Abi>& pack) {
  constexpr int n = std::experimental::simd<From, Abi>::size();
  return std::experimental::static_simd_cast<Lanes<T, n>>(pack);
}

template <class T, class Abi>
KEEL_INLINE T sum_of_lanes(const std::experimental::simd<T, Abi>& pack) {
  return reduce(pack);
}

template <class T, class Abi>
KEEL_INLINE T largest_lane(const std::experimental::simd<T, Abi>& pack) {
  return hmax(pack);
}

/// Makes one pack from two. Lane i takes lane `sources[i]` of the first, or, from n on, the second.
template <class T, int n>
class Shuffle {
 public:
  explicit Shuffle(const Lanes<int, n>& sources) : sources_(convert_lanes<Source>(sources)) {}

  KEEL_INLINE Lanes<T, n> operator()(const Lanes<T, n>& a, const Lanes<T, n>& b) const {
#ifdef __clang__
    return Lanes<T, n>([&](auto i) { return (sources_[i] < n ? a : b)[sources_[i] % n]; });
#else
    using Values [[gnu::vector_size(sizeof(a))]] = T;
    using Sources [[gnu::vector_size(sizeof(a))]] = Source;
    return same_bits<Lanes<T, n>>(__builtin_shuffle(same_bits<Values>(a), same_bits<Values>(b),
                                                    same_bits<Sources>(sources_)));
#endif
  }

 private:
  using Source = std::conditional_t<sizeof(T) == 8, std::int64_t, int>;
  Lanes<Source, n> sources_;
};

#endif

}  // namespace keel
