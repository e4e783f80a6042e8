#pragma once

#include <cstdint>

#include "keel/runtime/launch.hpp"
#include "keel/runtime/view.hpp"

namespace keel::spectral {

/// Adds `amplitude` times white noise in [-1, 1), the same at every call, to spectral fields.
/// It leaves out what no transform keeps: the mean of a curl and the imaginary parts of m = 0.
template <class Real>
struct AddNoise {
  View<Real> values;
  int fields;
  Index zonal_values;  ///< Of each field, those with m = 0.
  Real amplitude;

  KEEL_HD void operator()(Index i) const {
    const Index row = i / fields;
    if (row < zonal_values && (row == 0 || row % 2 == 1)) return;
    std::uint64_t bits = i + 1;
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
    values[i] += amplitude * static_cast<Real>(static_cast<Index>(bits) * 0x1p-63);
  }
};

}  // namespace keel::spectral
