// Refusals of arrays that do not fit a plan.
#pragma once

#include <fmt/core.h>

#include "keel/runtime/error.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/spectral/fields.hpp"

namespace keel::spectral {

[[noreturn]] inline void refuse_fields(const char* name, const std::string& cause) {
  throw Error(Status::bad_input, fmt::format("{}: {}", name, cause),
              "Size the arrays by the plan's spectral_size() and points(), with the same number of "
              "fields on both sides.");
}

inline void check_count(const char* name, int count, int expected) {
  if (count < 0 || count != expected) {
    refuse_fields(name, fmt::format("{} fields were given where {} are needed", count, expected));
  }
}

template <class T>
void check_extent(const char* name, const Memory<T>& memory, Index needed) {
  if (memory.size < needed) {
    refuse_fields(name, fmt::format("the array holds {} values, and its fields span {}",
                                    memory.size, needed));
  }
}

/// Checks that there are `count` fields, each of `size` values.
template <class T>
void check_fields(const char* name, const SpectralFields<T>& fields, int count, Index size) {
  check_count(name, fields.count, count);
  if (count == 0 || size == 0) return;
  if (fields.stride < count) {
    refuse_fields(name, fmt::format("a stride of {} cannot hold {} fields", fields.stride, count));
  }
  check_extent(name, fields.memory, checked_product({size - 1, fields.stride}) + count);
}

template <class T>
void check_fields(const char* name, const GridFields<T>& fields, int count, Index size) {
  check_count(name, fields.count, count);
  if (count == 0 || size == 0) return;
  if (fields.nproma < 1) refuse_fields(name, fmt::format("nproma is {}", fields.nproma));
  const Index last_block = (size - 1) / fields.nproma;
  const Index block = checked_product({count, fields.nproma});
  if (last_block > 0 && fields.block_stride < block) {
    refuse_fields(name, fmt::format("a block stride of {} cannot hold {} fields with nproma {}",
                                    fields.block_stride, count, fields.nproma));
  }
  check_extent(name, fields.memory,
               checked_product({last_block, fields.block_stride}) + block - fields.nproma +
                   (size - 1) % fields.nproma + 1);
}

}  // namespace keel::spectral
