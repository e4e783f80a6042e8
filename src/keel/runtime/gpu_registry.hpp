// The list of this program's GPU kernels, complete before main() starts.
#pragma once

#include <deque>
#include <typeinfo>

#include "keel/runtime/launch.hpp"

namespace keel::gpu {

struct KernelRecord {
  const std::type_info* type;
  const void* entry;
  int team_size;  ///< 0 for a kernel that is called once per index.
  Index scratch_allowed = 0;
};

inline constexpr int threads_per_index_block = 256;

std::deque<KernelRecord>& registry();

/// Queues a registered kernel. `kernel` points to its functor.
void queue(KernelRecord& record, const Tiles& shape, const void* kernel);

}  // namespace keel::gpu
