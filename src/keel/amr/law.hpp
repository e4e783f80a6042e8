// A conservation law is a small struct; docs/amr-laws.md describes its members. Each function is a
// template over the number type, which is a SIMD pack on the CPU and a double on the GPU.
#pragma once

#include "keel/runtime/array.hpp"
#include "keel/runtime/math.hpp"

namespace keel::amr {

/// The base of a law with N coupled components, and the defaults of its optional members.
template <int N>
struct Law {
  template <class Real>
  using State = Array<Real, N>;

  static constexpr int size = N;

  /// Components that form a vector. At a face the engine puts the normal one first, so fluxes are
  /// written for x alone; at a reflecting wall it reverses it.
  static constexpr int first_vector = 0;
  static constexpr int vector_size = 0;

  /// The density whose flux carries passive scalars. Without one, a law that has scalars supplies
  /// scalar_weights().
  static constexpr int carrier = -1;

  /// The variables that are reconstructed, from the conserved ones; and back.
  template <class Real>
  KEEL_INLINE State<Real> primitive(const State<Real>& u) const {
    return u;
  }
  template <class Real>
  KEEL_INLINE State<Real> conserved(const State<Real>& w) const {
    return w;
  }
};

/// A scalar's flux is `left * q_left + right * q_right`.
template <class Real>
struct ScalarWeights {
  Real left;
  Real right;
};

template <class L>
using ScalarState = Array<double, L::size>;

template <class L>
concept HasPhysicalFlux = requires(L law, ScalarState<L> w) { law.physical_flux(w, 0); };

template <class L>
concept HasAdmissibleStates = requires(L law, ScalarState<L> w) { law.admissible(w); };

template <class L>
concept CarriesScalars =
    L::carrier >= 0 || requires(L law, ScalarState<L> w) { law.scalar_weights(w, w, 0); };

template <class L>
concept HasFloors = requires(L law, ScalarState<L> u) { law.apply_floors(u); };

template <class L>
concept HasSource = requires(L law, ScalarState<L> w, Real3 x) { law.source(w, x, 0.0); };

/// The local Lax-Friedrichs flux: diffusive, and the safest there is.
template <class L, class Real>
KEEL_INLINE Array<Real, L::size> rusanov_flux(const L& law, const Array<Real, L::size>& left,
                                              const Array<Real, L::size>& right, int axis) {
  // The states have been turned, so their normal direction is x.
  const int normal = axis < L::vector_size ? 0 : axis;
  const Real speed = max(law.speed(left, normal), law.speed(right, normal));
  const auto u_left = law.conserved(left);
  const auto u_right = law.conserved(right);
  const auto f_right = law.physical_flux(right, axis);
  auto flux = law.physical_flux(left, axis);
  KEEL_UNROLL
  for (int c = 0; c < L::size; ++c) {
    flux[c] = 0.5 * ((flux[c] + f_right[c]) - speed * (u_right[c] - u_left[c]));
  }
  return flux;
}

/// The law's own Riemann solver, or Rusanov's if it has none.
template <class L, class Real>
KEEL_INLINE Array<Real, L::size> face_flux(const L& law, const Array<Real, L::size>& left,
                                           const Array<Real, L::size>& right, int axis) {
  if constexpr (L::size == 0) {
    return {};
  } else if constexpr (requires { law.flux(left, right, axis); }) {
    return law.flux(left, right, axis);
  } else {
    return rusanov_flux(law, left, right, axis);
  }
}

/// How many cells the fastest signal crosses in unit time. `inverse_width` is 0 along unused axes.
template <class L, class Real>
KEEL_INLINE Real crossing_rate(const L& law, const Array<Real, L::size>& w,
                               const Real3& inverse_width) {
  if constexpr (L::size == 0) {
    return Real(0);
  } else if constexpr (requires { law.crossing_rate(w, inverse_width); }) {
    return law.crossing_rate(w, inverse_width);
  } else {
    return max(law.speed(w, 0) * inverse_width[0],
               max(law.speed(w, 1) * inverse_width[1], law.speed(w, 2) * inverse_width[2]));
  }
}

/// Whether a conserved state is finite and physical.
template <class L, class Real>
KEEL_INLINE auto is_sound(const L& law, const Array<Real, L::size>& u) {
  Real magnitude = 0;
  KEEL_UNROLL
  for (int c = 0; c < L::size; ++c) magnitude += abs(u[c]);
  if constexpr (HasAdmissibleStates<L>) {
    return is_finite(magnitude) && law.admissible(law.primitive(u));
  } else {
    return is_finite(magnitude);
  }
}

}  // namespace keel::amr
