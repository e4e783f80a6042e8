#include "keel/runtime/kernel.hpp"
#include "keel/wind/overlap_kernels.hpp"
#include "keel/wind/overset_kernels.hpp"

using namespace keel::wind;

KEEL_KERNEL(ListQueries);
KEEL_KERNEL(FindFluid);
KEEL_KERNEL(CutHoles);
KEEL_KERNEL(GrowLayer);
KEEL_KERNEL(MakeOffers);
KEEL_KERNEL(ChooseDonors);
KEEL_KERNEL(KeepDonors);
KEEL_KERNEL(TestDonors);
KEEL_KERNEL(SettleFringes);
KEEL_KERNEL(ListReceivers);
KEEL_KERNEL(ListStencils);
KEEL_KERNEL(Interpolate);
KEEL_KERNEL(MeasureWallDistance);
KEEL_KERNEL(MeasureOverlap);
