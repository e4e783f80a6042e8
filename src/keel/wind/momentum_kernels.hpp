#pragma once

#include "keel/wind/transport_kernels.hpp"

namespace keel::wind {

/// A source that is linear between heights, and constant beyond them.
struct Profile {
  View<const double> heights;
  View<const Vec3> values;

  KEEL_INLINE Vec3 at(double height) const {
    if (heights.empty()) return {};
    Index low = 0;
    while (low + 1 < heights.size() && heights[low + 1] <= height) ++low;
    if (low + 1 == heights.size() || height <= heights[0]) return values[low];
    const double share = (height - heights[low]) / (heights[low + 1] - heights[low]);
    return values[low] + share * (values[low + 1] - values[low]);
  }
};

/// -mu (g + g^T) A, where g is a given gradient corrected to agree with the change along the link.
KEEL_INLINE Vec3 viscous_flux(const Mat3& given, const Vec3& change, const Vec3& span,
                              const Vec3& area, double inverse_reach, double viscosity) {
  const Vec3 miss = inverse_reach * (change - dot(given, span));
  return -viscosity *
         (dot(given, area) + dot(area, given) + dot(area, area) * miss + dot(miss, area) * area);
}

/// The parts of the momentum matrix that couple components. A link's block is
/// entry I - shear A A, and a patch adds along I + across n n to that of its opposite point.
template <class Number>
struct Coupling {
  FieldView<Mat3, Number> diagonal;
  FieldView<double, Number> shear;
  FieldView<double, Number> along;
  FieldView<double, Number> across;
};

struct MultiplyBlocks {
  DualView dual;
  View<const double> entries;
  Coupling<const double> coupling;
  In<Vec3> x;
  Out<Vec3> product;

  KEEL_HD void operator()(Index point) const {
    Vec3 sum = dot(coupling.diagonal[point], x[point]) +
               dual.links.sum<3>(point, [&](Index at, Index other) {
                 const Vec3 value = x[other];
                 const Vec3 area = dual.area[at];
                 return entries[at] * value - (coupling.shear[at] * dot(area, value)) * area;
               });
    dual.for_each_patch(point, [&](int n, const Patch& patch, const Condition& /*condition*/) {
      const Vec3 value = x[dual.links.columns[dual.link_of(patch)]];
      sum +=
          coupling.along[n] * value +
          (coupling.across[n] * dot(patch.area, value) / dot(patch.area, patch.area)) * patch.area;
    });
    product.store(point, sum);
  }
};

struct AssembleMomentum {
  DualView dual;
  Carried<Vec3> momentum;
  Fluid fluid;
  Forces forces;
  Profile forcing;
  double symmetry_penalty;
  double time;
  In<Vec3> pressure_gradient;
  In<double> eddy_viscosity;  ///< This and the next two are empty where they do not apply.
  In<double> enthalpy;
  In<Vec3> wall_force;
  SystemWriter<Vec3> system;
  Coupling<double> coupling;  ///< Empty if the x-x block serves all components.
  Out<double> mobility;       ///< Empty, or the projection's time scale over the step's.

  struct Row {
    Vec3 residual;
    Mat3 diagonal;
    double off_diagonal;
  };

  KEEL_HD void operator()(Index point) const {
    const double volume = dual.volume[point];
    Row row = interior_row(point);
    row.diagonal += identity(momentum.inertia(volume)) -
                    (2 * fluid.density * volume) * cross_matrix(forces.earth_spin);
    row.residual +=
        momentum.storage(dual, point) + volume * source(point) + wall_force.load_or(point, {});
    const bool is_solved = dual.is_solved(point, velocity);
    dual.for_each_patch(point, [&](int n, const Patch& patch, const Condition& condition) {
      const Array<double, 2> opposite = add_patch(n, patch, condition, row);
      if (is_coupled()) {
        coupling.along.store(n, is_solved ? opposite[0] : 0);
        coupling.across.store(n, is_solved ? opposite[1] : 0);
      } else {
        const double entry =
            opposite[0] + opposite[1] * patch.area.x * patch.area.x / dot(patch.area, patch.area);
        system.matrix.entries[dual.link_of(patch)] += entry;
        row.off_diagonal += entry;
      }
    });
    if (!mobility.empty()) {
      const double excess = max(row.diagonal.x.x / momentum.inertia(volume) - 1, -0.5);
      mobility.store(point, 1 / (1 + momentum.scheme.relaxation * excess));
    }
    if (is_coupled()) coupling.diagonal.store(point, is_solved ? row.diagonal : identity());
    if (!is_solved) {
      if (is_coupled())
        dual.links.for_each(point, [&](Index at, Index /*other*/) { coupling.shear.store(at, 0); });
      return system.fix(dual.links, point, momentum.miss(dual, point));
    }
    const double first = 1 / row.diagonal.x.x;
    system.matrix.row_sums[point] = row.diagonal.x.x + row.off_diagonal;
    system.inverse_diagonal.store(
        point, is_coupled() ? Vec3{first, 1 / row.diagonal.y.y, 1 / row.diagonal.z.z}
                            : Vec3{first, first, first});
    system.residual.store(point, row.residual);
    system.guess.store(point, {});
  }

  KEEL_INLINE bool is_coupled() const { return !coupling.diagonal.empty(); }
  KEEL_INLINE double viscosity_at(Index point) const {
    return fluid.viscosity + eddy_viscosity.load_or(point, 0);
  }

  KEEL_INLINE Row interior_row(Index point) const {
    const Vec3 own = momentum.now[point];
    const Mat3 own_gradient = momentum.gradient[point];
    const Vec3 own_relative = momentum.relative_velocity(dual, point);
    const double own_viscosity = viscosity_at(point);
    Row row{};
    double isotropic = 0;
    dual.links.for_each(point, [&](Index at, Index other) {
      const Vec3 area = dual.area[at];
      const Vec3 span = dual.span[at];
      const Vec3 value = momentum.now[other];
      const Mat3 gradient = momentum.gradient[other];
      const double viscosity = mean(own_viscosity, viscosity_at(other));
      const double inverse_reach = reciprocal(dot(area, span));
      const Advection advection = momentum.advection(dual, at, own_relative, other, viscosity);
      row.residual -=
          advection.mass_flux * advection.face_value(own, value, own_gradient, gradient, span) +
          viscous_flux(mean(own_gradient, gradient), value - own, span, area, inverse_reach,
                       viscosity);
      const double shear = viscosity * inverse_reach;
      const double diffusion = shear * dot(area, area);
      isotropic += advection.by_own() + diffusion;
      row.diagonal += outer(shear * area, area);
      const double entry =
          advection.by_other() - diffusion - (is_coupled() ? 0 : shear * area.x * area.x);
      system.matrix.entries[at] = entry;
      row.off_diagonal += entry;
      if (is_coupled()) coupling.shear.store(at, shear);
    });
    row.diagonal = (1 / momentum.scheme.relaxation) * (row.diagonal + identity(isotropic));
    return row;
  }

  KEEL_INLINE Vec3 source(Index point) const {
    Vec3 sum = forces.body_force - pressure_gradient[point] -
               2 * fluid.density * cross(forces.earth_spin, momentum.now[point]);
    if (!enthalpy.empty())
      sum +=
          (fluid.temperature_at(enthalpy[point]) - forces.reference_temperature) * forces.buoyancy;
    if (!forcing.heights.empty()) sum += fluid.density * forcing.at(dual.position[point].z);
    return sum;
  }

  /// Adds a patch to its row, and returns the factors of I and n n in the opposite point's block.
  KEEL_INLINE Array<double, 2> add_patch(int number, const Patch& patch, const Condition& condition,
                                         Row& row) const {
    const bool is_open = condition.kind == Condition::Kind::open;
    if (!is_open && condition.kind != Condition::Kind::symmetry) return {};
    const Index link = dual.link_of(patch);
    const Vec3 span = -dual.span[link];
    const Vec3 own = momentum.now[patch.point];
    const Vec3 inner = momentum.now[dual.links.columns[link]];
    const Vec3 normal = unit(patch.area);
    const Mat3 across = outer(normal, normal);
    const double viscosity = viscosity_at(patch.point);
    const double stiffness = viscosity * patch.weight;
    const Vec3 flux = viscous_flux(momentum.gradient[patch.point], own - inner, span, patch.area,
                                   1 / dot(patch.area, span), viscosity);
    if (!is_open) {
      row.residual -= dot(across, flux + symmetry_penalty * stiffness * own);
      row.diagonal += (symmetry_penalty - 2) * stiffness * across;
      return {{0, 2 * stiffness}};
    }
    const double out = max(momentum.open_mass_flux[number], 0.0);
    const double in = min(momentum.open_mass_flux[number], 0.0);
    const Vec3 entrained = dot(across, mean(own, inner)) +
                           tangential(condition.velocity(patch.position, time), normal);
    row.residual -= tangential(flux, normal) + out * own + in * entrained;
    row.diagonal += identity(out - stiffness) + (stiffness + in / 2) * across;
    return {{stiffness, in / 2 - stiffness}};
  }
};

/// Where conditions meet, the later one counts.
struct SetVelocityTargets {
  DualView dual;
  double time;
  Out<Vec3> targets;

  KEEL_HD void operator()(Index point) const {
    if (!dual.has(point, velocity)) return;
    dual.for_each_patch(point, [&](int /*number*/, const Patch& patch, const Condition& condition) {
      if (condition.kind != Condition::Kind::inflow && condition.kind != Condition::Kind::wall)
        return;
      targets.store(point, dual.velocity_on(patch, condition, time));
    });
  }
};

}  // namespace keel::wind
