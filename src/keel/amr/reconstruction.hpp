// The values at a cell's two faces, from the cell and its neighbours along one axis.
#pragma once

#include "keel/runtime/array.hpp"
#include "keel/runtime/math.hpp"

namespace keel::amr {

enum class Reconstruction {
  constant,
  van_leer,    ///< Linear, with the harmonic mean of the one-sided slopes.
  centred,     ///< Linear, with the monotonised central slope.
  ppm,         ///< Parabolic, with Colella and Sekora's limiter, which spares smooth extrema.
  weno_z,      ///< Fifth order, with the weights of Borges and others.
  weno_blend,  ///< WENO-Z that turns into `centred` where its weights are far from ideal.
};

/// The cells on one side of a face that its flux depends on.
KEEL_INLINE constexpr int depth_of(Reconstruction method) {
  return method == Reconstruction::constant ? 1 : method < Reconstruction::ppm ? 2 : 3;
}

template <class Real>
struct FaceValues {
  Real lower;
  Real upper;
};

template <class Real>
KEEL_INLINE FaceValues<Real> van_leer_faces(const Real& below, const Real& q, const Real& above) {
  const Real a = q - below;
  const Real b = above - q;
  const Real product = a * b;
  const Real half_slope = select(product > 0, product * reciprocal(a + b), 0);
  return {q - half_slope, q + half_slope};
}

template <class Real>
KEEL_INLINE FaceValues<Real> centred_faces(const Real& below, const Real& q, const Real& above) {
  const Real a = q - below;
  const Real b = above - q;
  const Real size = min(Real(0.25 * abs(a + b)), min(abs(a), abs(b)));
  const Real half_slope = select(a * b > 0, select(a > 0, size, -size), 0);
  return {q - half_slope, q + half_slope};
}

template <class Real>
KEEL_INLINE FaceValues<Real> ppm_faces(const Array<Real, 5>& q) {
  // A curvature, no larger than 1.25 times that of the cells around if they agree in sign, else 0.
  const auto limited = [](const Real& curvature, const Real& a, const Real& b) {
    const Real size = min(abs(curvature), Real(1.25 * min(abs(a), abs(b))));
    return select(curvature * a > 0 && curvature * b > 0, select(a > 0, size, -size), 0);
  };
  const Real curved_below = (q[0] + q[2]) - 2 * q[1];
  const Real curved = (q[1] + q[3]) - 2 * q[2];
  const Real curved_above = (q[2] + q[4]) - 2 * q[3];
  const auto rise_to_face = [&](const Real& next, const Real& curved_next) {
    const Real half_step = 0.5 * (next - q[2]);
    const Real curvature = 0.5 * (curved + curved_next);
    const auto overshoots = abs(curvature) > 6 * abs(half_step);
    return half_step -
           select(overshoots, limited(curvature, curved, curved_next), curvature) * (1.0 / 6);
  };
  const Real down = rise_to_face(q[1], curved_below);
  const Real up = rise_to_face(q[3], curved_above);

  const auto is_extremum = down * up >= 0 || (q[1] - q[2]) * (q[3] - q[2]) >= 0;
  const Real curvature = 6 * (down + up);
  const Real allowed = min(abs(limited(curvature, curved_below, curved_above)),
                           abs(limited(curvature, curved, curved)));
  const Real scale = select(allowed > 0, allowed * reciprocal(abs(curvature)), 0);
  const auto monotone = [](const Real& rise, const Real& other) {
    return select(abs(rise) >= 2 * abs(other), Real(-2 * other), rise);
  };
  return {q[2] + select(is_extremum, down * scale, monotone(down, up)),
          q[2] + select(is_extremum, up * scale, monotone(up, down))};
}

/// |B2 - B0| / Bk for the smoothness Bk of the three stencils, at four times Jiang and Shu's scale.
template <class Real>
KEEL_INLINE Array<Real, 3> weno_ratios(const Array<Real, 5>& q, double epsilon) {
  const auto smoothness = [&](const Real& curvature, const Real& slope) {
    return 13.0 / 3 * curvature * curvature + (slope * slope + epsilon);
  };
  const auto one_sided = [&](const Real& far, const Real& near) {
    return smoothness((far + q[2]) - 2 * near, (far + 3 * q[2]) - 4 * near);
  };
  const Real b0 = one_sided(q[0], q[1]);
  const Real b1 = smoothness((q[1] + q[3]) - 2 * q[2], q[3] - q[1]);
  const Real b2 = one_sided(q[4], q[3]);
  const Real outer = b0 * b2;
  const Real common = abs(b2 - b0) * reciprocal(outer * b1);
  return {common * (b1 * b2), common * outer, common * (b1 * b0)};
}

/// The weighted sum of the three stencils' values at the face that `next` is beyond.
template <class Real>
KEEL_INLINE Real weno_sum(const Array<Real, 3>& weights, const Real& far_behind, const Real& behind,
                          const Real& q, const Real& next, const Real& far_next) {
  return (weights[0] * (2 * far_behind - 7 * behind + 11 * q) +
          weights[1] * (5 * q + 2 * next - behind) + weights[2] * (2 * q + 5 * next - far_next)) *
         (1.0 / 6);
}

template <class Real>
KEEL_INLINE FaceValues<Real> weno_z_faces(const Array<Real, 5>& q) {
  const Array<Real, 3> ratio = weno_ratios(q, 4e-42);
  const auto face = [&](int far, int behind, int next, int far_next) {
    const auto boost = [&](int k) { return 1 + ratio[k] * ratio[k]; };
    const Array<Real, 3> w{0.1 * boost(far / 2), 0.6 * boost(1), 0.3 * boost(far_next / 2)};
    return weno_sum(w, q[far], q[behind], q[2], q[next], q[far_next]) *
           reciprocal(w[0] + w[1] + w[2]);
  };
  return {face(4, 3, 1, 0), face(0, 1, 3, 4)};
}

template <class Real>
KEEL_INLINE FaceValues<Real> weno_blend_faces(const Array<Real, 5>& q) {
  constexpr double epsilon = 10 * 2.220446049250313e-16;
  struct Face {
    Real value;
    Real ideality;  ///< 1 where the weights are the ideal ones, towards 0 at a jump.
  };
  const Array<Real, 3> ratio = weno_ratios(q, epsilon);
  const auto face = [&](int far, int behind, int next, int far_next) {
    const auto weight = [&](double ideal, int k) { return ideal * ratio[k] + (ideal + epsilon); };
    const Array<Real, 3> w{weight(0.1, far / 2), weight(0.6, 1), weight(0.3, far_next / 2)};
    const Real pair = w[0] * w[1];
    const Real pairs = 0.3 * pair + w[2] * (0.6 * w[0] + 0.1 * w[1]);
    const Real common = reciprocal((w[0] + w[1] + w[2]) * pairs);
    return Face{weno_sum(w, q[far], q[behind], q[2], q[next], q[far_next]) * (common * pairs),
                3 * pair * w[2] * common + epsilon};
  };
  const Face lower = face(4, 3, 1, 0);
  const Face upper = face(0, 1, 3, 4);
  const Real blend =
      2 * lower.ideality * upper.ideality * reciprocal(lower.ideality + upper.ideality);
  const FaceValues<Real> linear = centred_faces(q[1], q[2], q[3]);
  return {linear.lower + blend * (lower.value - linear.lower),
          linear.upper + blend * (upper.value - linear.upper)};
}

/// `value(offset)` gives the cell that many places along the axis.
template <Reconstruction method, class Value>
KEEL_INLINE auto reconstruct(const Value& value) {
  using Real = decltype(value(0));
  if constexpr (method == Reconstruction::constant) {
    return FaceValues<Real>{value(0), value(0)};
  } else if constexpr (method == Reconstruction::van_leer) {
    return van_leer_faces(value(-1), value(0), value(1));
  } else if constexpr (method == Reconstruction::centred) {
    return centred_faces(value(-1), value(0), value(1));
  } else {
    const Array<Real, 5> q{value(-2), value(-1), value(0), value(1), value(2)};
    if constexpr (method == Reconstruction::ppm) return ppm_faces(q);
    if constexpr (method == Reconstruction::weno_z) return weno_z_faces(q);
    if constexpr (method == Reconstruction::weno_blend) return weno_blend_faces(q);
  }
}

}  // namespace keel::amr
