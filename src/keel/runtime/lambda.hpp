#pragma once

/// Does for a lambda what KEEL_INLINE does for a function, and goes after its parameters. Without
/// it nvcc may leave a long lambda as a call, whose captures then go through memory.
#define KEEL_LAMBDA __attribute__((always_inline))
