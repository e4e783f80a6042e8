#include "keel/runtime/kernel.hpp"
#include "keel/wind/atmosphere_kernels.hpp"

using namespace keel::wind;

KEEL_KERNEL(TakeEddyViscosity);
KEEL_KERNEL(TakeSubgridTerms);
KEEL_KERNEL(TakeSstTerms);
KEEL_KERNEL(TakeEnthalpyTerms);
KEEL_KERNEL(SetScalarTargets);
KEEL_KERNEL(LiftWallDistance);
KEEL_KERNEL(ApplyWallModel);
KEEL_KERNEL(SumPlanes);
