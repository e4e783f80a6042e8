#pragma once

#include "keel/runtime/portability.hpp"

/// Does for a lambda what KEEL_INLINE does for a function, and goes after its parameters. Without
/// it nvcc may leave a long lambda as a call, whose captures then go through memory. With it, GCC
/// would not flatten what the lambda calls.
#ifdef KEEL_GPU_PASS
#define KEEL_LAMBDA __attribute__((always_inline))
#else
#define KEEL_LAMBDA
#endif
