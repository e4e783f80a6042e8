// The turbulence models, and the terms of the scalars' equations at points.
#pragma once

#include "keel/wind/momentum_kernels.hpp"

namespace keel::wind {

/// 2 S:S
KEEL_INLINE double strain_squared(const Mat3& gradient) {
  return contract(gradient, gradient + transposed(gradient));
}

/// The fields that the models read. Those of other models are empty.
struct Eddies {
  Turbulence constants;
  Fluid fluid;
  int dimensions;
  In<double> volume;
  In<Mat3> velocity_gradient;
  In<double> k;
  In<double> omega;
  In<double> distance;

  KEEL_INLINE double filter_width(Index point) const {
    return dimensions == 2 ? sqrt(volume[point]) : std::cbrt(volume[point]);
  }

  /// The turbulent and the viscous length, over the distance to the wall.
  KEEL_INLINE Array<double, 2> length_ratios(Index point) const {
    const double y = distance[point];
    return {{sqrt(k[point]) / (constants.beta_star * omega[point] * y),
             500 * fluid.viscosity / (fluid.density * omega[point] * y * y)}};
  }
};

struct TakeEddyViscosity {
  Eddies eddies;
  Out<double> viscosity;

  KEEL_HD void operator()(Index point) const {
    viscosity.store(point, eddies.fluid.density * kinematic(point));
  }

  KEEL_INLINE double kinematic(Index point) const {
    const Turbulence& c = eddies.constants;
    if (c.model == TurbulenceModel::ksgs)
      return c.c_mu_epsilon * sqrt(eddies.k[point]) * eddies.filter_width(point);
    const double strain = sqrt(max(strain_squared(eddies.velocity_gradient[point]), 0.0));
    if (c.model == TurbulenceModel::smagorinsky) {
      const double scale = c.c_smagorinsky * eddies.filter_width(point);
      return scale * scale * strain;
    }
    const Array<double, 2> ratios = eddies.length_ratios(point);
    const double argument = max(2 * ratios[0], ratios[1]);
    return c.a1 * eddies.k[point] /
           max(c.a1 * eddies.omega[point], strain * std::tanh(argument * argument));
  }
};

KEEL_INLINE double diffusivity_of(const Scheme& scheme, double viscosity, double eddy_viscosity) {
  return viscosity / scheme.laminar_number + eddy_viscosity / scheme.turbulent_number;
}

struct TakeSubgridTerms {
  Eddies eddies;
  Scheme scheme;
  Vec3 buoyancy;  ///< Times the eddy viscosity and the enthalpy gradient, a source.
  In<double> eddy_viscosity;
  In<Vec3> enthalpy_gradient;
  ScalarTerms terms;

  KEEL_HD void operator()(Index point) const {
    const double mu = eddy_viscosity[point];
    const double k = eddies.k[point];
    const double rate =
        eddies.constants.c_epsilon * eddies.fluid.density * sqrt(k) / eddies.filter_width(point);
    const double production = min(mu * strain_squared(eddies.velocity_gradient[point]),
                                  eddies.constants.production_limit * rate * k);
    terms.diffusivity.store(point, diffusivity_of(scheme, eddies.fluid.viscosity, mu));
    terms.source.store(
        point, production - rate * k + mu * dot(buoyancy, enthalpy_gradient.load_or(point, {})));
    terms.sink.store(point, 1.5 * rate);
  }
};

struct TakeSstTerms {
  Eddies eddies;
  In<double> eddy_viscosity;
  In<Vec3> k_gradient;
  In<Vec3> omega_gradient;
  ScalarTerms k_terms;
  ScalarTerms omega_terms;

  KEEL_HD void operator()(Index point) const {
    const Turbulence& c = eddies.constants;
    const double rho = eddies.fluid.density;
    const double mu = eddy_viscosity[point];
    const double k = eddies.k[point];
    const double omega = eddies.omega[point];
    const double y = eddies.distance[point];
    const double crossing =
        2 * rho * c.sigma_omega.outer * dot(k_gradient[point], omega_gradient[point]) / omega;
    const Array<double, 2> ratios = eddies.length_ratios(point);
    const double argument = min(max(ratios[0], ratios[1]),
                                4 * rho * c.sigma_omega.outer * k / (max(crossing, 1e-10) * y * y));
    const double f1 = std::tanh(argument * argument * argument * argument);

    const double dissipation = c.beta_star * rho * k * omega;
    const double production = min(max(mu * strain_squared(eddies.velocity_gradient[point]), 0.0),
                                  c.production_limit * dissipation);
    k_terms.diffusivity.store(point, eddies.fluid.viscosity + c.sigma_k.at(f1) * mu);
    k_terms.source.store(
        point, production - dissipation + c.beta_star * rho * c.ambient_k * c.ambient_omega);
    k_terms.sink.store(point, c.beta_star * rho * omega);

    const double destruction = c.beta.at(f1) * rho;
    const double cross_diffusion = (1 - f1) * crossing;
    omega_terms.diffusivity.store(point, eddies.fluid.viscosity + c.sigma_omega.at(f1) * mu);
    omega_terms.source.store(point,
                             c.gamma.at(f1) * rho * production / max(mu, 1e-16) + cross_diffusion -
                                 destruction * (omega * omega - c.ambient_omega * c.ambient_omega));
    omega_terms.sink.store(point, 2 * destruction * omega + max(cross_diffusion / omega, 0.0));
  }
};

/// Runs over ghosts too, which need only the diffusivity.
struct TakeEnthalpyTerms {
  DualView dual;
  Fluid fluid;
  Scheme scheme;
  Profile forcing;
  In<double> eddy_viscosity;
  In<double> wall_heat;
  ScalarTerms terms;

  KEEL_HD void operator()(Index point) const {
    const double diffusivity =
        diffusivity_of(scheme, fluid.viscosity, eddy_viscosity.load_or(point, 0));
    terms.diffusivity.store(point, diffusivity);
    if (point >= dual.flags.size()) return;
    double heat = wall_heat.load_or(point, 0);
    dual.for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      heat += length(patch.area) * (condition.heat_flux - diffusivity * fluid.specific_heat *
                                                              condition.temperature_gradient);
    });
    const double forced = forcing.heights.empty() ? 0 : forcing.at(dual.position[point].z).x;
    terms.source.store(point,
                       heat / dual.volume[point] + fluid.density * fluid.specific_heat * forced);
  }
};

/// The values of a scalar on inflows and walls. The wall model sets its own.
struct SetScalarTargets {
  DualView dual;
  Unknown unknown;
  double omega_factor;  ///< Over the square of a quarter of the first cell's height.
  Out<double> targets;

  KEEL_HD void operator()(Index point) const {
    double weighted = 0;
    double area = 0;
    dual.for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      if (!condition.fixes_scalar[unknown] || condition.kind == Condition::Kind::modelled_wall)
        return;
      targets.store(point, condition.scalars[unknown]);
      if (unknown != dissipation_rate || condition.kind != Condition::Kind::wall) return;
      weighted += length(patch.area) * omega_factor * 16 / (patch.height * patch.height);
      area += length(patch.area);
    });
    if (area > 0) targets.store(point, weighted / area);
  }
};

/// On a wall, the distance is taken as a quarter of the first cell's height. Elsewhere it is kept
/// above zero.
struct LiftWallDistance {
  DualView dual;
  Out<double> distance;

  KEEL_HD void operator()(Index point) const {
    double least = 1e-12;
    dual.for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      if (condition.kind == Condition::Kind::wall) least = max(least, patch.height / 4);
    });
    distance.store(point, max(distance[point], least));
  }
};

}  // namespace keel::wind
