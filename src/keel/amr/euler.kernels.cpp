#include "keel/amr/euler.hpp"

#include "keel/amr/compile_law.hpp"

KEEL_AMR_LAW(keel::amr::Euler);
KEEL_KERNEL(keel::mesh::ReduceBlocks<keel::amr::GasTotals>);
