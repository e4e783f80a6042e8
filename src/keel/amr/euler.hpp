#pragma once

#include "keel/amr/law.hpp"
#include "keel/mesh/block_sums.hpp"

namespace keel::amr {

/// An ideal gas. Conserved: density, momentum, total energy. Primitive: density, velocity,
/// pressure.
struct Euler : Law<5> {
  enum class Solver { hlle, hllc, llf };

  static constexpr int first_vector = 1;
  static constexpr int vector_size = 3;
  static constexpr int carrier = 0;
  static constexpr int energy = 4;
  static constexpr int pressure = 4;

  double gamma;
  double energy_per_pressure;  ///< 1 / (gamma - 1)
  double shock_factor;         ///< (gamma + 1) / (2 gamma)
  Solver solver;
  double density_floor;  ///< Not above 0: none.
  double pressure_floor;
  double speed_ceiling;

  template <class Real>
  KEEL_INLINE static Real squared_speed(const State<Real>& w) {
    return w[1] * w[1] + w[2] * w[2] + w[3] * w[3];
  }

  template <class Real>
  KEEL_INLINE State<Real> primitive(const State<Real>& u) const {
    const Real volume = reciprocal(u[0]);
    const Real kinetic = 0.5 * volume * squared_speed(u);
    return {u[0], u[1] * volume, u[2] * volume, u[3] * volume, (gamma - 1) * (u[energy] - kinetic)};
  }

  template <class Real>
  KEEL_INLINE State<Real> conserved(const State<Real>& w) const {
    return {w[0], w[0] * w[1], w[0] * w[2], w[0] * w[3],
            energy_per_pressure * w[pressure] + 0.5 * w[0] * squared_speed(w)};
  }

  template <class Real>
  KEEL_INLINE auto admissible(const State<Real>& w) const {
    return w[0] > 0 && w[pressure] > 0;
  }

  /// Returns where it changed something.
  template <class Real>
  KEEL_INLINE auto apply_floors(State<Real>& u) const {
    const auto is_thin = u[0] < (density_floor > 0 ? density_floor : -HUGE_VAL);
    u[0] = select(is_thin, Real(density_floor), u[0]);
    State<Real> w = primitive(u);
    const auto is_cold = w[pressure] < (pressure_floor > 0 ? pressure_floor : -HUGE_VAL);
    const auto is_fast = squared_speed(w) > speed_ceiling * speed_ceiling;
    if (!any_of(is_cold || is_fast)) return is_thin;
    w[pressure] = select(is_cold, Real(pressure_floor), w[pressure]);
    const Real slowing = select(is_fast, speed_ceiling / sqrt(squared_speed(w)), 1);
    KEEL_UNROLL
    for (int c = 1; c < 4; ++c) {
      w[c] *= slowing;
      u[c] *= slowing;
    }
    // In a fast flow the floor can be smaller than the rounding of the total energy.
    const Real mended = conserved(w)[energy];
    u[energy] = select(is_cold || is_fast, mended + 2e-15 * mended, u[energy]);
    return is_thin || is_cold || is_fast;
  }

  /// A ghost cell's pressure can be slightly negative, since prolongation limits each conserved
  /// component alone. Its size then serves as well as any.
  template <class Real>
  KEEL_INLINE Real sound_speed(const Real& density, const Real& p) const {
    const Real stiffness = gamma * abs(p);
    return stiffness * reciprocal_sqrt(stiffness * density);
  }

  template <class Real>
  KEEL_INLINE Real speed(const State<Real>& w, int axis) const {
    const Real velocity = axis == 0 ? w[1] : axis == 1 ? w[2] : w[3];
    return abs(velocity) + sound_speed(w[0], w[pressure]);
  }

  template <class Real>
  KEEL_INLINE State<Real> physical_flux(const State<Real>& w, int /*axis*/) const {
    return flux_seen_from(w, Real(0));
  }

  template <class Real>
  KEEL_INLINE State<Real> flux(const State<Real>& left, const State<Real>& right, int axis) const {
    if (solver == Solver::hllc) return hllc(left, right);
    if (solver == Solver::hlle) return hlle(left, right);
    return rusanov_flux(*this, left, right, axis);
  }

  /// F - s U: the flux through a surface that moves at the speed s.
  template <class Real>
  KEEL_INLINE State<Real> flux_seen_from(const State<Real>& w, const Real& s) const {
    const Real relative = w[1] - s;
    const Real mass = w[0] * relative;
    return {mass, mass * w[1] + w[pressure], mass * w[2], mass * w[3],
            conserved(w)[energy] * relative + w[pressure] * w[1]};
  }

  /// Einfeldt's wave speeds: each side's own, or Roe's if that is further out.
  template <class Real>
  KEEL_INLINE State<Real> hlle(const State<Real>& left, const State<Real>& right) const {
    const Real root_left = left[0] * reciprocal_sqrt(left[0]);
    const Real root_right = right[0] * reciprocal_sqrt(right[0]);
    const Real per_roots = reciprocal(root_left + root_right);
    const Real share_left = root_left * per_roots;
    const Real share_right = root_right * per_roots;
    const Real c_left = sound_speed(left[0], left[pressure]);
    const Real c_right = sound_speed(right[0], right[pressure]);
    const State<Real> jump{0, right[1] - left[1], right[2] - left[2], right[3] - left[3], 0};
    const Real c_squared = share_left * c_left * c_left + share_right * c_right * c_right +
                           0.5 * (gamma - 1) * share_left * share_right * squared_speed(jump);
    const Real c = c_squared * reciprocal_sqrt(c_squared);
    const Real velocity = share_left * left[1] + share_right * right[1];
    const Real slowest = min(min(velocity - c, left[1] - c_left), Real(0));
    const Real fastest = max(max(velocity + c, right[1] + c_right), Real(0));

    const Real per_spread = reciprocal(fastest - slowest);
    const State<Real> from_right = flux_seen_from(right, fastest);
    State<Real> result = flux_seen_from(left, slowest);
    KEEL_UNROLL
    for (int n = 0; n < size; ++n) {
      result[n] = fastest * per_spread * result[n] - slowest * per_spread * from_right[n];
    }
    return result;
  }

  /// Toro's wave speeds, from the linearised pressure between the waves.
  template <class Real>
  KEEL_INLINE State<Real> hllc(const State<Real>& left, const State<Real>& right) const {
    const Real closing = left[1] - right[1];
    const Real sound =
        sound_speed(left[0], left[pressure]) + sound_speed(right[0], right[pressure]);
    const Real between =
        0.5 * (left[pressure] + right[pressure]) + 0.125 * closing * (left[0] + right[0]) * sound;
    const auto wave_speed = [&](const State<Real>& w) {
      const Real shocked = w[pressure] + shock_factor * max(between - w[pressure], Real(0));
      // In a hypersonic collision the linearised pressure is so low that the waves would cross.
      return max(sound_speed(w[0], shocked), closing);
    };
    const Real c_left = wave_speed(left);
    const Real c_right = wave_speed(right);
    const Real mass_left = left[0] * c_left;
    const Real mass_right = right[0] * c_right;
    const Real per_mass = reciprocal(mass_left + mass_right);
    const Real contact =
        ((left[pressure] - right[pressure]) + (mass_left * left[1] + mass_right * right[1])) *
        per_mass;
    const Real contact_pressure =
        max(Real(0), ((mass_left * right[pressure] + mass_right * left[pressure]) +
                      mass_left * mass_right * closing) *
                         per_mass);

    const auto is_left = contact >= 0;
    State<Real> side;
    KEEL_UNROLL
    for (int n = 0; n < size; ++n) side[n] = select(is_left, left[n], right[n]);
    const Real wave =
        select(is_left, min(left[1] - c_left, Real(0)), max(right[1] + c_right, Real(0)));
    constexpr double least_gap = 1e-300;
    const Real gap = contact - wave;
    const Real per_gap = reciprocal(select(abs(gap) > least_gap, gap, least_gap));
    State<Real> result = flux_seen_from(side, wave);
    KEEL_UNROLL
    for (int n = 0; n < size; ++n) result[n] *= contact * per_gap;
    const Real push = -wave * per_gap * contact_pressure;
    result[1] += push;
    result[energy] += push * contact;
    return result;
  }
};

/// Mass, momentum, kinetic energy and total energy.
struct GasTotals : mesh::Integrals<6> {
  static Index bytes_per_cell() { return Euler::size * bytes_of<double>; }

  KEEL_INLINE Result operator()(const mesh::Cursor& cell, const Real3& /*position*/) const {
    const Array<double, Euler::size> u{cell[0], cell[1], cell[2], cell[3], cell[4]};
    return {u[0], u[1], u[2], u[3], 0.5 * Euler::squared_speed(u) / u[0], u[Euler::energy]};
  }
};

}  // namespace keel::amr
