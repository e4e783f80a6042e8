#include "keel/runtime/sizes.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "keel/runtime/error.hpp"

namespace keel {

Index checked_product(std::initializer_list<Index> factors) {
  Index product = 1;
  for (const Index factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) {
      throw Error(Status::cannot_run,
                  fmt::format("the size {} does not fit in 64 bits", fmt::join(factors, " x ")),
                  "Make the problem smaller.");
    }
  }
  return product;
}

int checked_int(Index value, const char* what) {
  if (!std::in_range<int>(value)) {
    throw Error(Status::cannot_run, fmt::format("{} is {}, past the limit of 2^31", what, value),
                "Make the problem smaller, or use more ranks.");
  }
  return static_cast<int>(value);
}

std::string format_bytes(Index bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{:.2f} {}", value, units.at(unit));
}

}  // namespace keel
