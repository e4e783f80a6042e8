// Advection and time stepping, for a scalar or the velocity; and the equation of any scalar.
#pragma once

#include "keel/wind/dual_view.hpp"
#include "keel/wind/matrix_kernels.hpp"

namespace keel::wind {

/// Van Leer's limiter on a slope, which is half the change that a gradient gives along an edge.
KEEL_INLINE double limited(double slope, double change) {
  const double behind = 4 * slope - change;
  const double product = behind * change;
  return slope * 2 * (product + abs(product)) * reciprocal(16 * slope * slope + 1e-16);
}

KEEL_INLINE Vec3 limited(const Vec3& slope, const Vec3& change) {
  return {limited(slope.x, change.x), limited(slope.y, change.y), limited(slope.z, change.z)};
}

KEEL_INLINE double upwinding_at(const Scheme& scheme, double peclet) {
  if (scheme.uses_tanh) {
    // Past 19 the hyperbolic tangent rounds to 1, and most links are past it.
    const double x = (peclet - scheme.tanh_transition) / scheme.tanh_width;
    return x > 19 ? 1 : x < -19 ? 0 : reciprocal(1 + std::exp(-2 * x));
  }
  const double scaled = scheme.hybrid_factor * peclet;
  return scaled * scaled * reciprocal(5 + scaled * scaled);
}

/// What a mass flux carries along one link.
struct Advection {
  const Scheme& scheme;
  double mass_flux;
  double upwinding;

  /// The value on the face, from the values and gradients at both ends of the link.
  template <class T>
  KEEL_INLINE T face_value(const T& own, const T& other, const GradientOf<T>& own_gradient,
                           const GradientOf<T>& other_gradient, const Vec3& span) const {
    const T middle = mean(own, other);
    if (upwinding == 0 && scheme.alpha == 0) return middle;
    T own_slope = 0.5 * dot(own_gradient, span);
    T other_slope = 0.5 * dot(other_gradient, span);
    if (scheme.is_limited) {
      own_slope = limited(own_slope, other - own);
      other_slope = limited(other_slope, other - own);
    }
    const T near = own + scheme.upwind_factor * own_slope;
    const T far = other - scheme.upwind_factor * other_slope;
    const T upwind =
        scheme.alpha_upwind * (mass_flux > 0 ? near : far) + (1 - scheme.alpha_upwind) * middle;
    const T central = scheme.alpha * mean(near, far) + (1 - scheme.alpha) * middle;
    return upwinding * upwind + (1 - upwinding) * central;
  }

  /// The derivatives of the flux, without the slopes.
  KEEL_INLINE double by_own() const { return by_either() + one_sided() * max(mass_flux, 0.0); }
  KEEL_INLINE double by_other() const { return by_either() + one_sided() * min(mass_flux, 0.0); }

  KEEL_INLINE double one_sided() const { return upwinding * scheme.alpha_upwind; }
  KEEL_INLINE double by_either() const { return 0.5 * mass_flux * (1 - one_sided()); }
};

/// What the equations of all carried quantities share.
template <class T>
struct Carried {
  Scheme scheme;
  TimeStep step;
  double density;
  In<Vec3> velocity;
  In<double> mass_flux;       ///< On links.
  In<double> open_mass_flux;  ///< On patches.
  In<T> now;
  In<T> old;
  In<T> older;
  In<GradientOf<T>> gradient;
  In<T> targets;

  KEEL_INLINE Vec3 relative_velocity(const DualView& dual, Index point) const {
    return velocity[point] - dual.mesh_velocity.load_or(point, {});
  }

  KEEL_INLINE Advection advection(const DualView& dual, Index at, const Vec3& own_relative,
                                  Index other, double diffusivity) const {
    if (!scheme.uses_tanh && scheme.hybrid_factor == 0) return {scheme, mass_flux[at], 0};
    const double sweep =
        abs(dot(mean(own_relative, relative_velocity(dual, other)), dual.span[at]));
    return {scheme, mass_flux[at],
            upwinding_at(scheme, sweep * density * reciprocal(diffusivity + density * 1e-16))};
  }

  /// The time term's share of the diagonal.
  KEEL_INLINE double inertia(double volume) const { return step.now * density * volume / step.dt; }

  /// The time term's share of the residual.
  KEEL_INLINE T storage(const DualView& dual, Index point) const {
    const T change = step.now * now[point] + step.old * old[point] + step.older * older[point];
    return -density * (dual.volume[point] / step.dt * change +
                       dual.swept_excess.load_or(point, 0) * now[point]);
  }

  /// The residual, and the solution, of a row that is not solved for.
  KEEL_INLINE T miss(const DualView& dual, Index point) const {
    return dual.has(point, blanked_bit) ? T{} : targets[point] - now[point];
  }
};

/// M x = residual, with a first guess that is exact on the rows that are not solved for.
template <class T>
struct SystemWriter {
  RowWriter matrix;
  Out<T> inverse_diagonal;
  Out<T> residual;
  Out<T> guess;

  KEEL_INLINE void fix(const Pattern& pattern, Index point, const T& change) const {
    matrix.set_to_identity(pattern, point);
    inverse_diagonal.store(point, T{});
    residual.store(point, change);
    guess.store(point, change);
  }
};

/// A scalar's terms at points. The source and its negative derivative are per volume.
struct ScalarTerms {
  Out<double> diffusivity;
  Out<double> source;
  Out<double> sink;
};

struct AssembleScalar {
  DualView dual;
  Unknown unknown;
  Carried<double> scalar;
  ScalarTerms terms;
  SystemWriter<double> system;

  KEEL_HD void operator()(Index point) const {
    if (!dual.is_solved(point, unknown))
      return system.fix(dual.links, point, scalar.miss(dual, point));
    const double own = scalar.now[point];
    const Vec3 own_gradient = scalar.gradient[point];
    const Vec3 own_velocity = scalar.relative_velocity(dual, point);
    const double own_diffusivity = terms.diffusivity[point];
    double outflow = 0;
    double diagonal = 0;
    double off_diagonal = 0;
    dual.links.for_each(point, [&](Index at, Index other) {
      const Vec3 span = dual.span[at];
      const double weight = dual.weight[at];
      const double value = scalar.now[other];
      const Vec3 gradient = scalar.gradient[other];
      const double diffusivity = mean(own_diffusivity, terms.diffusivity[other]);
      const Advection advection = scalar.advection(dual, at, own_velocity, other, diffusivity);
      const Vec3 skew = dual.area[at] - weight * span;
      outflow +=
          advection.mass_flux * advection.face_value(own, value, own_gradient, gradient, span) -
          diffusivity * (weight * (value - own) + dot(skew, mean(own_gradient, gradient)));
      const double entry = advection.by_other() - diffusivity * weight;
      diagonal += advection.by_own() + diffusivity * weight;
      off_diagonal += entry;
      system.matrix.entries[at] = entry;
    });
    const double volume = dual.volume[point];
    diagonal =
        diagonal / scalar.scheme.relaxation + scalar.inertia(volume) + volume * terms.sink[point];
    dual.for_each_patch(point, [&](int n, const Patch& /*patch*/, const Condition& condition) {
      if (condition.kind != Condition::Kind::open) return;
      const double flux = scalar.open_mass_flux[n];
      outflow += flux * (flux > 0 ? own : condition.scalars[unknown]);
      diagonal += max(flux, 0.0);
    });
    system.matrix.row_sums[point] = diagonal + off_diagonal;
    system.inverse_diagonal.store(point, 1 / diagonal);
    system.residual.store(point,
                          scalar.storage(dual, point) + volume * terms.source[point] - outflow);
    system.guess.store(point, 0);
  }
};

/// Adds a correction, within bounds. A value below the least becomes `floor`.
struct CorrectScalar {
  In<double> correction;
  double least;
  double floor;
  double most;
  Out<double> values;

  KEEL_HD void operator()(Index point) const {
    const double value = values[point] + correction[point];
    values.store(point, value < least ? floor : value > most ? most : value);
  }
};

}  // namespace keel::wind
