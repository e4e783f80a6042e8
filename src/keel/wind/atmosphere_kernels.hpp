// The wall model, and sums over the horizontal planes of the mesh.
#pragma once

#include "keel/wind/turbulence_kernels.hpp"

namespace keel::wind {

/// The ground at one time, and the plane means on the first level above it.
struct Surface {
  double flux;  ///< In K m/s.
  double temperature;
  double temperature_share;  ///< 0 if the flux is given, and 1 if the temperature is.
  double mean_height;
  Vec3 mean_velocity;
  double mean_speed;
  double mean_temperature;
};

/// Monin and Obukhov's similarity law at one height.
struct SimilarityLaw {
  struct Fluxes {
    double friction_velocity;
    double heat;
  };

  const WallModel& model;
  double height;
  double speed;

  /// With the flux given, or else with the air so much warmer than the ground.
  KEEL_INLINE Fluxes solve(bool is_flux_given, double given) const {
    constexpr int most_steps = 100;
    const double neutral = std::log(height / model.roughness);
    Fluxes fluxes{};
    double stability = 0;
    for (int step = 0; step < most_steps; ++step) {
      const double factor = model.kappa / max(neutral - correction(stability), 0.1 * neutral);
      const double earlier = fluxes.friction_velocity;
      const double u = factor * speed;
      fluxes = {u, is_flux_given ? given : -factor * u * given};
      if (abs(fluxes.heat) <= 1e-8 || abs(u - earlier) <= 1e-10 * u) break;
      // Very stable air has no solution; the bound leaves it a small stress.
      stability = min(-height * model.kappa * model.gravity * fluxes.heat /
                          (model.reference_temperature * u * u * u),
                      1e3);
    }
    return fluxes;
  }

  KEEL_INLINE double correction(double stability) const {
    if (stability >= 0) return -model.beta * stability;
    const double x = sqrt(sqrt(1 - model.gamma * stability));
    return std::log((1 + x * x) * (1 + x) * (1 + x) / 8) - 2 * std::atan(x) + 2 * std::atan(1.0);
  }
};

struct ApplyWallModel {
  DualView dual;
  WallModel model;
  Surface surface;
  Fluid fluid;
  double c_mu;
  double time;
  In<Vec3> velocity;
  In<double> enthalpy;
  Out<Vec3> force;
  Out<double> heat;
  Out<double> friction_velocity;
  Out<double> k_targets;  ///< Empty without ksgs.

  static constexpr double tiny = 1e-8;

  KEEL_HD void operator()(Index point) const {
    Vec3 total_force{};
    double total_heat = 0;
    double area = 0;
    Array<double, 2> moments{};
    dual.for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      if (condition.kind != Condition::Kind::modelled_wall) return;
      const double size = length(patch.area);
      const Vec3 normal = (1 / size) * patch.area;
      const Index above = dual.links.columns[dual.link_of(patch)];
      const Vec3 wind =
          tangential(velocity[above] - dual.velocity_on(patch, condition, time), normal);
      const double air =
          enthalpy.empty() ? surface.temperature : fluid.temperature_at(enthalpy[above]);
      // The means are of no use to a wall whose first nodes are at another height.
      const bool is_planar =
          model.uses_plane_means &&
          abs(dual.position[above].z - surface.mean_height) < 0.01 * patch.height;
      const Vec3 mean_wind = is_planar ? tangential(surface.mean_velocity, normal) : wind;
      const double mean_air = is_planar && !enthalpy.empty() ? surface.mean_temperature : air;
      const SimilarityLaw law{model, patch.height,
                              max(is_planar ? surface.mean_speed : length(wind), tiny)};
      const SimilarityLaw::Fluxes fluxes = blended(law, mean_air);

      const double u = fluxes.friction_velocity;
      const double gust =
          model.fluctuations == WallModel::Fluctuations::moeng ? length(wind) : law.speed;
      for (int c = 0; c < 3; ++c) {
        total_force[c] -= size * fluid.density * u * u * mean_wind[c] / law.speed *
                          fluctuation(mean_wind[c], wind[c] - mean_wind[c], gust, law.speed);
      }
      const double base =
          model.measures_from_surface ? surface.temperature : model.reference_temperature;
      // A given flux implies a difference. Far below that, the deck's would magnify fluctuations
      // without bound.
      const double least = -0.1 * fluxes.heat * law.speed / (u * u);
      const double difference = abs(mean_air - base) < abs(least) ? least : mean_air - base;
      total_heat += size * fluid.density * fluid.specific_heat * fluxes.heat *
                    fluctuation(difference, air - mean_air, gust, law.speed);
      area += size;
      moments = {{moments[0] + size * u, moments[1] + size * u * u}};
    });
    if (area == 0) return;
    force.store(point, total_force);
    heat.store(point, total_heat);
    friction_velocity.store(point, moments[0] / area);
    if (!k_targets.empty()) k_targets.store(point, moments[1] / (area * sqrt(c_mu)));
  }

  KEEL_INLINE SimilarityLaw::Fluxes blended(const SimilarityLaw& law, double air) const {
    const double share = surface.temperature_share;
    const auto by_flux = share < 1 ? law.solve(true, surface.flux) : SimilarityLaw::Fluxes{};
    const auto by_air =
        share > 0 ? law.solve(false, air - surface.temperature) : SimilarityLaw::Fluxes{};
    return {(1 - share) * by_flux.friction_velocity + share * by_air.friction_velocity,
            (1 - share) * by_flux.heat + share * by_air.heat};
  }

  /// The local flux of a quantity over its mean flux.
  KEEL_INLINE double fluctuation(double average, double deviation, double gust,
                                 double speed) const {
    if (model.fluctuations == WallModel::Fluctuations::none) return 1;
    const double sign = average >= 0 ? 1 : -1;
    return (sign * max(gust * abs(average), tiny) + speed * deviation) /
           (sign * max(speed * abs(average), tiny));
  }
};

/// Where each quantity starts among the sums over a plane. Stresses are 11, 12, 13, 22, 23 and 33.
struct Slot {
  enum : int {
    volume = 0,
    velocity = 1,
    speed = 4,
    stress = 5,
    subfilter_stress = 11,
    warmth = 17,  ///< The temperature above that of zero enthalpy.
    warmth_squared = 18,
    warmth_flux = 19,
    subfilter_flux = 22,
    wall_area = 25,
    friction_velocity = 26,
    count = 27,
  };
};

using PlaneSums = Array<double, Slot::count>;

KEEL_INLINE Array<double, 6> upper_triangle(const Mat3& a) {
  return {{a.x.x, a.x.y, a.x.z, a.y.y, a.y.z, a.z.z}};
}

KEEL_INLINE Mat3 subfilter_stress(const Mat3& gradient, double eddy_viscosity,
                                  double density_times_k) {
  return identity(2.0 / 3 * (eddy_viscosity * trace(gradient) + density_times_k)) -
         eddy_viscosity * (gradient + transposed(gradient));
}

/// Each team sums a run of the points, which are sorted by height.
struct SumPlanes {
  static constexpr int team_size = 128;
  DualView dual;
  View<const int> points;
  View<const RowSpan> runs;
  Fluid fluid;
  double turbulent_prandtl;
  In<Vec3> velocity;
  In<Mat3> velocity_gradient;
  In<double> eddy_viscosity;
  In<double> k;
  In<double> enthalpy;
  In<Vec3> enthalpy_gradient;
  In<double> friction_velocity;
  In<double> iblank;
  View<PlaneSums> sums;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const RowSpan run = runs[team.tile()];
    PlaneSums total{};
    team.for_each(run.count, [&](int i) { total = Sum{}(total, terms(points[run.first + i])); });
    total = team.reduce(total, Sum{});
    if (team.rank() == 0) sums[team.tile()] = total;
  }

  KEEL_INLINE PlaneSums terms(Index point) const {
    if (iblank.load_or(point, 1) == 0) return {};
    const Vec3 u = velocity[point];
    const double mu = eddy_viscosity.load_or(point, 0);
    const double warmth = enthalpy.load_or(point, 0) / fluid.specific_heat;
    const Vec3 flux =
        -mu / (turbulent_prandtl * fluid.specific_heat) * enthalpy_gradient.load_or(point, {});
    const Array<double, 6> resolved = upper_triangle(outer(u, u));
    const Array<double, 6> modelled = upper_triangle(
        subfilter_stress(velocity_gradient[point], mu, fluid.density * k.load_or(point, 0)));
    PlaneSums t{{1, u.x, u.y, u.z, sqrt(u.x * u.x + u.y * u.y)}};
    KEEL_UNROLL
    for (int c = 0; c < 6; ++c) {
      t[Slot::stress + c] = resolved[c];
      t[Slot::subfilter_stress + c] = modelled[c];
    }
    t[Slot::warmth] = warmth;
    t[Slot::warmth_squared] = warmth * warmth;
    KEEL_UNROLL
    for (int c = 0; c < 3; ++c) {
      t[Slot::warmth_flux + c] = warmth * u[c];
      t[Slot::subfilter_flux + c] = flux[c];
    }
    const double volume = dual.volume[point];
    KEEL_UNROLL
    for (int c = 0; c < Slot::wall_area; ++c) t[c] *= volume;
    t[Slot::wall_area] = dual.modelled_area(point);
    t[Slot::friction_velocity] = t[Slot::wall_area] * friction_velocity.load_or(point, 0);
    return t;
  }
};

}  // namespace keel::wind
