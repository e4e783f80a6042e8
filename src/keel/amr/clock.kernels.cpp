#include "keel/amr/clock.hpp"

#include "keel/runtime/kernel.hpp"

KEEL_KERNEL(keel::amr::Tick);
