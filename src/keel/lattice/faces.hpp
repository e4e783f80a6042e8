// The halo of a hop. Only the two spins that survive its projection travel. Both are collective.
#pragma once

#include "keel/lattice/fermion.hpp"

namespace keel::lattice {

/// `sign` is that of gamma_mu in a forward hop. Kernels that read no ghost may be queued next.
template <class P>
void send_faces(const Fermion<P>& field, int parity, RealOf<P> sign);

/// Leaves ghosts that are not the neighbours' spinors, but have the same projections.
template <class P>
void receive_faces(const Fermion<P>& field, int parity);

}  // namespace keel::lattice
