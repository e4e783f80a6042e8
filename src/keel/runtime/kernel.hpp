// Include this in a *.kernels.cpp file, which the build compiles once for each back end.
// A kernel that such a file launches, or names in KEEL_KERNEL, can then be launched from anywhere.
// The kernel's type must therefore be outside any unnamed namespace.
#pragma once

#include "keel/runtime/launch.hpp"
#include "keel/runtime/pack.hpp"

#ifdef KEEL_GPU_PASS
#include "keel/runtime/gpu_launch.hpp"
#define KEEL_BACKEND gpu
#else
#include "keel/runtime/cpu_launch.hpp"
#define KEEL_BACKEND cpu
#endif

/// Compiles a kernel that is launched from another source. Use it at global scope.
#define KEEL_KERNEL(...) \
  template void keel::KEEL_BACKEND::launch(const keel::Tiles&, const __VA_ARGS__&)

/// Marks an ordinary function in a kernel source. Each pass defines it, with the same meaning, and
/// the linker may keep either.
#define KEEL_LAUNCHES __attribute__((weak))
