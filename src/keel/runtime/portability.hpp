// The few words that let one source serve the host compiler, nvcc and hipcc.
#pragma once

#include <cstdint>

#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIPCC__)
/// Defined while a kernel source is being compiled for the GPU back end.
#define KEEL_GPU_PASS
/// Marks a function that kernels may call.
#define KEEL_HD __host__ __device__
#else
#define KEEL_HD
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
/// Defined while code that will run on the GPU itself is being compiled.
#define KEEL_ON_GPU
#define KEEL_UNROLL _Pragma("unroll")
#define KEEL_NO_UNROLL _Pragma("unroll 1")
#elif defined(KEEL_GPU_PASS)
#define KEEL_UNROLL
#define KEEL_NO_UNROLL
#else
/// Put before a short loop over an Array, so that the array can live in registers.
#define KEEL_UNROLL _Pragma("GCC unroll 16")
/// Put before a short loop with a long body, which a GPU compiler would otherwise copy out.
#define KEEL_NO_UNROLL
#endif

/// Marks a function that kernels call and whose arguments must not go through memory.
#ifdef KEEL_GPU_PASS
#define KEEL_INLINE KEEL_HD inline __attribute__((always_inline))
#else
// The CPU launcher flattens a whole kernel, lambdas included, but GCC stops at always_inline.
#define KEEL_INLINE inline
#endif

namespace keel {

/// The type of every size and offset that can grow with the problem.
using Index = std::int64_t;

}  // namespace keel
