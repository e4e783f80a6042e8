// Random numbers that are a function of the seed, the step of a chain and the site, so that they do
// not depend on the ranks or the device and a checkpoint needs no generator state.
#pragma once

#include <cstdint>

#include "keel/lattice/field.hpp"

namespace keel::lattice {

/// Names one set of random numbers for the whole lattice.
struct Draw {
  std::uint64_t seed = 0;
  std::uint32_t step = 0;
  std::uint16_t use = 0;  ///< Tells apart the sets of one step.
};

/// Every real becomes a normal deviate of variance 1/2, so the weight is exp(-|psi|^2).
void fill_gaussian(Field<Spinor>& field, const Draw& draw);

/// Every matrix becomes i p_a lambda_a / 2, with normal p_a of variance 2.
void fill_momenta(GaugeField& momenta, const Draw& draw);

/// Every matrix becomes an element of SU(3), by the Haar measure.
void fill_haar(Field<ColourMatrix>& field, const Draw& draw);

/// One number in (0, 1), the same on all ranks.
double uniform(const Draw& draw);

}  // namespace keel::lattice
