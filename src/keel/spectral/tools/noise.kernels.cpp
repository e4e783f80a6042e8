#include "keel/spectral/tools/noise.hpp"
#include "keel/runtime/kernel.hpp"

KEEL_KERNEL(keel::spectral::AddNoise<float>);
KEEL_KERNEL(keel::spectral::AddNoise<double>);
