#include "keel/runtime/kernel.hpp"
#include "keel/wind/overset_kernels.hpp"

using namespace keel::wind;

KEEL_KERNEL(CutHoles);
KEEL_KERNEL(GrowHoleLayer);
KEEL_KERNEL(FindDonors);
KEEL_KERNEL(SettleFringes);
KEEL_KERNEL(ListDonations);
KEEL_KERNEL(MarkBlanks);
KEEL_KERNEL(Interpolate);
KEEL_KERNEL(MeasureWallDistance);
