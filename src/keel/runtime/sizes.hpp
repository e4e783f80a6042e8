// Arithmetic on sizes that refuses to overflow, and sizes as people write them.
#pragma once

#include <initializer_list>
#include <string>

#include "keel/runtime/portability.hpp"

namespace keel {

/// The product of the factors. Throws an Error with Status::cannot_run if it passes 2^63.
Index checked_product(std::initializer_list<Index> factors);

/// `value` as an int. Throws an Error with Status::cannot_run, naming `what`, if it does not fit.
int checked_int(Index value, const char* what);

template <class T>
KEEL_INLINE constexpr T ceil_div(T count, T divisor) {
  return (count + divisor - 1) / divisor;
}

template <class T>
KEEL_INLINE constexpr T round_up(T count, T multiple) {
  return ceil_div(count, multiple) * multiple;
}

template <class T>
inline constexpr Index bytes_of = sizeof(T);

/// Such as "1.50 GiB".
std::string format_bytes(Index bytes);

}  // namespace keel
