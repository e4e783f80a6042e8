#include "keel/runtime/pointers.hpp"

#include "keel/runtime/device.hpp"

#ifdef KEEL_HAS_GPU
#include "keel/runtime/gpu_api.hpp"
#endif

namespace keel {

bool is_gpu_memory([[maybe_unused]] const void* pointer) {
  if (!device().is_gpu) return false;
#if defined(KEEL_CUDA)
  cudaPointerAttributes attributes{};
  gpu::check(cudaPointerGetAttributes(&attributes, pointer), "looking up a pointer");
  return attributes.type == cudaMemoryTypeDevice;
#elif defined(KEEL_HAS_GPU)
  // HIP reports ordinary host memory as an error.
  hipMemoryType type = hipMemoryTypeHost;
  static_cast<void>(
      hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, const_cast<void*>(pointer)));
  static_cast<void>(hipGetLastError());
  return type == hipMemoryTypeDevice;
#else
  return false;
#endif
}

}  // namespace keel
