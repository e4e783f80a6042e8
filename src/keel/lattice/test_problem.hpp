// Fields of any size that any program can rebuild from a formula, for comparing solvers.
// With i = x + Lx (y + Ly (z + Lz t)), and r(n) output n of splitmix64 from seed 0, in [-1, 1).
#pragma once

#include "keel/lattice/gauge.hpp"

namespace keel::lattice {

/// U_mu(i) = exp(i eps sum_k r(8 (4 i + mu) + k) lambda_(k + 1))
GaugeField test_links(const Lattice& lattice, double eps);

/// Real number k of copy c at site i is r((c + 1) 2^40 + 24 i + k).
Field<Spinor> test_sources(const Lattice& lattice, int copies = 1);

/// The hopping term written with shifts, as a check that shares nothing with Hop but the fields.
Field<Spinor> hop_by_shifts(const GaugeField& u, const Phases& phases, const Field<Spinor>& psi);

double norm2_of_copy(const Field<Spinor>& psi, int copy);

/// |a - b| / |b|
double relative_difference(const Field<Spinor>& a, const Field<Spinor>& b);

}  // namespace keel::lattice
