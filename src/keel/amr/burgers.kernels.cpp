#include "keel/amr/burgers.hpp"

#include "keel/amr/compile_law.hpp"

KEEL_AMR_LAW(keel::amr::Burgers);
KEEL_KERNEL(keel::mesh::ReduceBlocks<keel::amr::OctantSquares>);
