// The mean of a cell's profile over what crosses one of its faces during a step. The five values
// run towards that face, with the cell in the middle, and `courant` is the share that crosses.
#pragma once

#include "keel/runtime/array.hpp"
#include "keel/runtime/math.hpp"

namespace keel::flow {

/// `slope`, but 0 at an extremum and no more than twice either difference.
template <class Real>
KEEL_INLINE Real limited(const Real& slope, const Real& before, const Real& after) {
  const Real bound = select(before * after > 0, 2 * min(abs(before), abs(after)), Real(0));
  const Real size = min(abs(slope), bound);
  return select(before + after > 0, size, -size);
}

template <class Real>
KEEL_INLINE Real limited_central(const Real& before, const Real& after) {
  return limited<Real>(0.5 * (before + after), before, after);
}

/// Colella's fourth-order slope.
template <class Real>
KEEL_INLINE Real traced_line(const Array<Real, 5>& q, const Real& courant) {
  const Real before = q[2] - q[1];
  const Real after = q[3] - q[2];
  const Real outer =
      limited_central<Real>(q[1] - q[0], before) + limited_central<Real>(after, q[4] - q[3]);
  const Real slope = limited<Real>((2.0 / 3) * (before + after) - (1.0 / 6) * outer, before, after);
  return q[2] + 0.5 * (1 - courant) * slope;
}

/// Colella and Woodward's parabola.
template <class Real>
KEEL_INLINE Real traced_parabola(const Array<Real, 5>& q, const Real& courant) {
  const Real before = q[2] - q[1];
  const Real after = q[3] - q[2];
  const Real slope = limited_central(before, after);
  // From the cell's mean to its values at the far and the near face.
  const Real fall = 0.5 * before + (1.0 / 6) * (slope - limited_central<Real>(q[1] - q[0], before));
  const Real rise = 0.5 * after + (1.0 / 6) * (slope - limited_central<Real>(after, q[4] - q[3]));
  const Real far = limited(fall, fall, rise);
  const Real near = limited(rise, fall, rise);
  return q[2] + near - 0.5 * courant * (near + far + (3 - 2 * courant) * (near - far));
}

}  // namespace keel::flow
