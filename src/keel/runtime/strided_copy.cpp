#include "keel/runtime/strided_copy.hpp"

#include <algorithm>
#include <climits>

#include "keel/runtime/backend.hpp"

#ifdef KEEL_HAS_GPU
#include "keel/runtime/gpu_api.hpp"
#endif

namespace keel {

void copy_strided(void* to, const void* from, const StridedRuns& runs) {
  if (runs.count == 0 || runs.bytes == 0) return;
  if (runs.to_stride == runs.bytes && runs.from_stride == runs.bytes) {
    return backend().copy(to, from, runs.count * runs.bytes);
  }
#ifdef KEEL_HAS_GPU
  if (device().is_gpu && std::max(runs.to_stride, runs.from_stride) <= INT_MAX) {
    return gpu::check(
        KEEL_GPU_API(Memcpy2DAsync)(to, runs.to_stride, from, runs.from_stride, runs.bytes,
                                    runs.count, KEEL_GPU_API(MemcpyDefault), gpu::stream()),
        "copying");
  }
#endif
  for (Index run = 0; run < runs.count; ++run) {
    backend().copy(static_cast<char*>(to) + run * runs.to_stride,
                   static_cast<const char*>(from) + run * runs.from_stride, runs.bytes);
  }
}

}  // namespace keel
