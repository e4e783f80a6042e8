#pragma once

#include "keel/amr/law.hpp"

namespace keel::amr {

/// Scalars in a uniform wind. Nothing is coupled: every component is a passive scalar.
struct Advection : Law<0> {
  Real3 velocity;

  template <class Real>
  KEEL_INLINE ScalarWeights<Real> scalar_weights(const State<Real>& /*left*/,
                                                 const State<Real>& /*right*/, int axis) const {
    return {Real(max(velocity[axis], 0.0)), Real(min(velocity[axis], 0.0))};
  }
};

}  // namespace keel::amr
