#pragma once

#include "keel/amr/law.hpp"
#include "keel/mesh/block_sums.hpp"

namespace keel::amr {

/// The vector Burgers equation, u_t + div(u u / 2) = 0, with scalars q_t + div(u q) = 0.
struct Burgers : Law<3> {
  static constexpr int vector_size = 3;

  /// Adds 1 to the flux's denominator wherever both sides move the same way, as Parthenon-VIBE
  /// does.
  bool copies_vibe;

  /// The HLL flux of a scalar.
  template <class Real>
  KEEL_INLINE ScalarWeights<Real> scalar_weights(const State<Real>& left, const State<Real>& right,
                                                 int /*axis*/) const {
    const Real slowest = min(min(left[0], right[0]), Real(0));
    const Real fastest = max(max(left[0], right[0]), Real(0));
    const Real spread = fastest - slowest;
    constexpr double least_spread = 1e-300;
    const Real scale = reciprocal(copies_vibe ? select(slowest * fastest == 0, spread + 1, spread)
                                              : max(spread, Real(least_spread)));
    return {fastest * scale * (left[0] - slowest), slowest * scale * (fastest - right[0])};
  }

  template <class Real>
  KEEL_INLINE State<Real> flux(const State<Real>& left, const State<Real>& right, int axis) const {
    const ScalarWeights<Real> weights = scalar_weights(left, right, axis);
    const auto of = [&](int c) {
      return 0.5 * (weights.left * left[c] + weights.right * right[c]);
    };
    return {of(0), of(1), of(2)};
  }

  template <class Real>
  KEEL_INLINE Real crossing_rate(const State<Real>& u, const Real3& inverse_width) const {
    return abs(u[0]) * inverse_width[0] + abs(u[1]) * inverse_width[1] +
           abs(u[2]) * inverse_width[2];
  }
};

/// The sum of the squares of all components, for each octant of the domain.
struct OctantSquares : mesh::Integrals<8> {
  int components;
  Real3 middle;
  Real3 tolerance;  ///< A cell this near to a dividing plane counts on both sides.

  Index bytes_per_cell() const { return components * bytes_of<double>; }

  KEEL_INLINE Result operator()(const mesh::Cursor& cell, const Real3& position) const {
    double squares = 0;
    for (int c = 0; c < components; ++c) squares += cell[c] * cell[c];
    const auto is_in = [&](int d, int half) {
      return (2 * (half & 1) - 1) * (position[d] - middle[d]) >= -tolerance[d];
    };
    Result result{};
    KEEL_UNROLL
    for (int octant = 0; octant < 8; ++octant) {
      result[octant] =
          is_in(0, octant >> 2) && is_in(1, octant >> 1) && is_in(2, octant) ? squares : 0;
    }
    return result;
  }
};

}  // namespace keel::amr
