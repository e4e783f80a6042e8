#include "keel/amr/advection.hpp"

#include "keel/amr/compile_law.hpp"

KEEL_AMR_LAW(keel::amr::Advection);
