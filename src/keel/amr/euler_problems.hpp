#pragma once

#include "keel/amr/euler.hpp"
#include "keel/amr/problem.hpp"

namespace keel::amr {

/// Reads AthenaPK's problem blocks, and sets the start of the one that <job> names, unless the
/// problem has a start from formulas already.
void read_gas_problem(Keys& keys, const mesh::Geometry& geometry, const Euler& gas,
                      Problem& problem);

}  // namespace keel::amr
