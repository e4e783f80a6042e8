// CUDA and HIP differ, for keel's purposes, in a prefix. Only the runtime includes this.
#pragma once

#ifdef KEEL_CUDA
#include <cuda_runtime_api.h>
#define KEEL_GPU_API(name) cuda##name
#else
#include <hip/hip_runtime_api.h>
#define KEEL_GPU_API(name) hip##name
#endif

namespace keel::gpu {

using Result = KEEL_GPU_API(Error_t);
using Stream = KEEL_GPU_API(Stream_t);
inline constexpr Result success = KEEL_GPU_API(Success);

#ifdef KEEL_CUDA
using Properties = cudaDeviceProp;
#else
using Properties = hipDeviceProp_t;
#endif

/// The one stream on which keel queues its work, for handing to vendor libraries.
Stream stream();

/// Throws an Error unless the call succeeded. `action` completes "the GPU failed while ...".
void check(Result result, const char* action);

}  // namespace keel::gpu
