#pragma once

#include "keel/runtime/portability.hpp"

namespace keel {

/// Runs of equal length, each `stride` bytes after the one before.
struct StridedRuns {
  Index count;
  Index bytes;
  Index to_stride;
  Index from_stride;
};

/// Queues a copy between any two of host and device memory. What lies between runs is not touched.
void copy_strided(void* to, const void* from, const StridedRuns& runs);

}  // namespace keel
