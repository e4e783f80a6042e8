// Mass fluxes, the Laplacian, and the projection.
#pragma once

#include "keel/wind/transport_kernels.hpp"

namespace keel::wind {

/// Stores the mass fluxes, or gives the residual of the pressure equation.
struct TakeMassFluxes {
  DualView dual;
  double density;
  double time_scale;
  double time;
  bool corrects_skew;
  In<double> mobility;  ///< Empty if it is 1.
  In<Vec3> velocity;
  In<double> pressure;
  In<Vec3> pressure_gradient;
  Out<double> mass_flux;  ///< These two are empty, or else the next two are.
  Out<double> open_mass_flux;
  Out<double> residual;
  Out<double> guess;
  Index pinned_point;  ///< Negative if the deck pins none of this rank's.
  double pinned_value;

  KEEL_HD void operator()(Index point) const {
    const double own_scale = scale_at(point);
    const double own_pressure = pressure[point];
    const Vec3 own_momentum = momentum_at(point);
    const Vec3 own_push = own_scale * pressure_gradient[point];
    double outflow = 0;
    dual.links.for_each(point, [&](Index at, Index other) {
      const Vec3 area = dual.area[at];
      const double weight = dual.weight[at];
      const double scale = scale_at(other);
      const double flux = dot(mean(own_momentum, momentum_at(other)), area) +
                          dot(mean(own_push, scale * pressure_gradient[other]),
                              corrects_skew ? weight * dual.span[at] : area) -
                          mean(own_scale, scale) * weight * (pressure[other] - own_pressure);
      outflow += flux;
      if (residual.empty()) mass_flux.store(at, flux);
    });
    dual.for_each_patch(point, [&](int n, const Patch& patch, const Condition& condition) {
      if (condition.kind == Condition::Kind::inflow) {
        outflow += density * dot(condition.velocity(patch.position, time) -
                                     dual.mesh_velocity.load_or(point, {}),
                                 patch.area);
      }
      if (condition.kind != Condition::Kind::open) return;
      const Index link = dual.link_of(patch);
      const double inner_pressure = mean(own_pressure, pressure[dual.links.columns[link]]);
      const double flux =
          dot(own_momentum, patch.area) +
          dot(own_push, corrects_skew ? -patch.weight * dual.span[link] : patch.area) -
          own_scale * 2 * patch.weight * (condition.pressure - inner_pressure);
      outflow += flux;
      if (residual.empty()) open_mass_flux.store(n, flux);
    });
    if (residual.empty()) return;
    outflow += density * dual.swept_excess.load_or(point, 0);
    const double miss =
        point == pinned_point && !dual.has(point, blanked_bit) ? pinned_value - own_pressure : 0;
    residual.store(point, dual.is_solved(point, wind::pressure) ? -outflow / time_scale : miss);
    guess.store(point, miss);
  }

  KEEL_INLINE double scale_at(Index point) const { return time_scale * mobility.load_or(point, 1); }
  KEEL_INLINE Vec3 momentum_at(Index point) const {
    return density * (velocity[point] - dual.mesh_velocity.load_or(point, {}));
  }
};

/// Multigrid coarsens only among points of one role. An open boundary all but cancels its points'
/// links to the interior, so the matrix is nearly block triangular in the roles.
enum Role { fixed_role, interior_role, open_role };

struct AssignRoles {
  DualView dual;
  Unknown unknown;
  Out<double> roles;

  KEEL_HD void operator()(Index point) const {
    const bool is_open = unknown == pressure && dual.has(point, open_bit);
    roles.store(point, !dual.is_solved(point, unknown) ? fixed_role
                       : is_open                       ? open_role
                                                       : interior_role);
  }
};

struct AssembleLaplacian {
  DualView dual;
  In<double> roles;
  In<double> mobility;
  RowWriter matrix;
  View<float> rounded_entries;
  View<float> rounded_row_sums;
  View<float> smoothing_factors;

  KEEL_HD void operator()(Index point) const {
    const double role = roles[point];
    const double own = mobility.load_or(point, 1);
    dual.links.for_each(point, [&](Index at, Index other) {
      matrix.entries[at] = role == 0 ? 0 : -dual.weight[at] * mean(own, mobility.load_or(other, 1));
    });
    double row_sum = role == 0 ? 1 : 0;
    dual.for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      if (static_cast<int>(role) != open_role || condition.kind != Condition::Kind::open) return;
      matrix.entries[dual.link_of(patch)] += own * patch.weight;
      row_sum += 2 * own * patch.weight;
    });
    double sum = 0;
    double magnitudes = 0;
    dual.links.for_each(point, [&](Index at, Index /*other*/) {
      rounded_entries[at] = static_cast<float>(matrix.entries[at]);
      sum += matrix.entries[at];
      magnitudes += abs(matrix.entries[at]);
    });
    matrix.row_sums[point] = row_sum;
    rounded_row_sums[point] = static_cast<float>(row_sum);
    smoothing_factors[point] =
        role == 0 ? 0 : static_cast<float>(smoothing_factor(row_sum, sum, magnitudes));
  }
};

struct ProjectVelocity {
  DualView dual;
  double scale;  ///< The step's time scale over the density.
  In<double> mobility;
  In<Vec3> unprojected;
  In<Vec3> old_gradient;
  In<Vec3> new_gradient;
  Out<Vec3> projected;

  KEEL_HD void operator()(Index point) const {
    const double factor = dual.has(point, velocity) ? 0 : scale * mobility.load_or(point, 1);
    projected.store(point,
                    unprojected[point] - factor * (new_gradient[point] - old_gradient[point]));
  }
};

/// The residual of -laplacian(phi) = 1 at phi = 0.
struct LoadVolumes {
  DualView dual;
  Out<double> residual;

  KEEL_HD void operator()(Index point) const {
    residual.store(point, dual.is_solved(point, wall_distance) ? dual.volume[point] : 0);
  }
};

struct DistanceFromPotential {
  In<double> potential;
  In<Vec3> gradient;
  Out<double> distance;

  KEEL_HD void operator()(Index point) const {
    // sqrt(g.g + 2 phi) - |g|, in a form that keeps its digits beside a wall.
    const double twice = 2 * max(potential[point], 0.0);
    const double slope = length(gradient[point]);
    distance.store(point, twice > 0 ? twice / (sqrt(slope * slope + twice) + slope) : 0);
  }
};

}  // namespace keel::wind
