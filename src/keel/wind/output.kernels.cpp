#include "keel/runtime/kernel.hpp"
#include "keel/wind/output_kernels.hpp"

using namespace keel::wind;

KEEL_KERNEL(DeriveField);
KEEL_KERNEL(LocateProbes);
KEEL_KERNEL(SampleProbes);
KEEL_KERNEL(keel::ReduceTiles<Totals, CombineTotals, CourantTerm>);
KEEL_KERNEL(keel::ReduceTiles<Totals, CombineTotals, ForceTerm>);
KEEL_KERNEL(keel::ReduceTiles<Totals, CombineTotals, ErrorTerm>);
KEEL_KERNEL(keel::ReduceTiles<Totals, CombineTotals, keel::StoredTerm<Totals>>);
