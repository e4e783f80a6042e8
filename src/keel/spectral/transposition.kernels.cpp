#include "keel/spectral/transposition.hpp"
#include "keel/runtime/kernel.hpp"

KEEL_KERNEL(keel::spectral::PlaceRows<float>);
KEEL_KERNEL(keel::spectral::PlaceRows<double>);
KEEL_KERNEL(keel::spectral::CopyPoints<float>);
KEEL_KERNEL(keel::spectral::CopyPoints<double>);
