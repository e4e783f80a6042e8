// Pack<T> is a SIMD vector of T on the CPU and one T on the GPU. Only kernel sources include this.
#pragma once

#include <cstdint>
#include <type_traits>

#include "keel/runtime/math.hpp"
#include "keel/runtime/view.hpp"

#ifdef KEEL_GPU_PASS

namespace keel {
inline namespace gpu_packs {

template <class T>
using Pack = T;

template <class T>
inline constexpr int lanes = 1;

template <class T>
KEEL_INLINE std::remove_const_t<T> load(View<T> from, Index at, int /*count*/ = 1) {
  return from[at];
}

template <class T>
KEEL_INLINE T load_shifted(View<T> /*from*/, Index /*at*/, int /*count*/, int /*shift*/, T edge) {
  return edge;
}

template <class T>
KEEL_INLINE void store(View<T> to, Index at, T value, int /*count*/ = 1) {
  to[at] = value;
}

template <class T>
KEEL_INLINE void stream(View<T> to, Index at, T value, int /*count*/ = 1) {
  to[at] = value;
}

template <class T>
KEEL_INLINE T lane_numbers() {
  return 0;
}

template <class T>
KEEL_INLINE T lane(T pack, int /*number*/) {
  return pack;
}

}  // namespace gpu_packs
}  // namespace keel

#else

// GCC 12 warns of the deliberately undefined vectors in its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
// libstdc++ gives min() and max() their own optimisation flags. These spread to the caller, into
// which GCC then inlines nothing more, not even a broadcast.
#include <experimental/bits/simd_detail.h>
#undef _GLIBCXX_SIMD_NORMAL_MATH
#define _GLIBCXX_SIMD_NORMAL_MATH
#endif
#include <experimental/simd>
#pragma GCC diagnostic pop

namespace keel {
inline namespace cpu_packs {

template <class T>
using Pack = std::experimental::native_simd<T>;

template <class T>
inline constexpr int lanes = Pack<T>::size();

// Where these take a type P, it may be a pack of another width.

/// The pack 0, 1, 2, ...
template <class T, class P = Pack<T> >
KEEL_INLINE P lane_numbers() {
  return P([](auto number) { return static_cast<T>(number()); });
}

template <class T>
KEEL_INLINE T lane(const Pack<T>& pack, int number) {
  return pack[number];
}

/// Replaces the first `count` lanes of `pack`.
template <class T, class P>
KEEL_INLINE P load_into(P pack, View<T> from, Index at, int count) {
  using Value = std::remove_const_t<T>;
  if (count == static_cast<int>(P::size()))
    return P(from.address(at, count), std::experimental::element_aligned);
  where(lane_numbers<Value, P>() < static_cast<Value>(count), pack)
      .copy_from(from.address(at, count), std::experimental::element_aligned);
  return pack;
}

/// Loads the first `count` lanes. The others hold 1, on which arithmetic is harmless.
template <class T>
KEEL_INLINE auto load(View<T> from, Index at, int count = lanes<std::remove_const_t<T> >) {
  return load_into(Pack<std::remove_const_t<T> >(1), from, at, count);
}

/// The neighbours, on the side `shift` (-1 or 1), of the `count` values at `at`. The one that lies
/// outside that run is not read; it is `edge`.
template <class T, class Value = std::remove_const_t<T>, class P = Pack<Value> >
KEEL_INLINE P load_shifted(View<T> from, Index at, int count, int shift, Value edge) {
  const P source = lane_numbers<Value, P>() + static_cast<Value>(shift);
  P pack = edge;
  where(source >= Value{0} && source < static_cast<Value>(count), pack)
      .copy_from(from.address(at, count) + shift, std::experimental::element_aligned);
  return pack;
}

/// Stores the first `count` lanes.
template <class T, class P = Pack<T> >
KEEL_INLINE void store(View<T> to, Index at, const std::type_identity_t<P>& pack,
                       int count = P::size()) {
  if (count == static_cast<int>(P::size()))
    return pack.copy_to(to.address(at, count), std::experimental::element_aligned);
  where(lane_numbers<T, P>() < static_cast<T>(count), pack)
      .copy_to(to.address(at, count), std::experimental::element_aligned);
}

/// Stores values that will not be read soon. Whole cache lines then skip the cache, which saves
/// reading them from memory first.
template <class T>
KEEL_INLINE void stream(View<T> to, Index at, const Pack<T>& pack, int count = lanes<T>) {
#if defined(__AVX512F__) && !defined(__clang__)
  T* const address = to.address(at, count);
  if (count == lanes<T> && reinterpret_cast<std::uintptr_t>(address) % sizeof(pack) == 0) {
    __m512i bits;
    __builtin_memcpy(&bits, &pack, sizeof(bits));
    return _mm512_stream_si512(reinterpret_cast<__m512i*>(address), bits);
  }
#endif
  store(to, at, pack, count);
}

/// Makes streamed values visible to other threads. The launcher calls it.
inline void finish_streaming() {
#ifdef __AVX512F__
  _mm_sfence();
#endif
}

}  // namespace cpu_packs
}  // namespace keel

#endif
