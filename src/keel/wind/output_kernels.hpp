// What is worked out from the state only when something asks for it.
#pragma once

#include "keel/runtime/reduce.hpp"
#include "keel/wind/atmosphere_kernels.hpp"
#include "keel/wind/overset_kernels.hpp"

namespace keel::wind {

/// The state as these kernels read it.
struct Snapshot {
  DualView dual;
  Fluid fluid;
  double time;
  double dt;
  In<Vec3> velocity;
  In<Mat3> velocity_gradient;
  In<double> pressure;
  In<double> eddy_viscosity;
  In<double> enthalpy;
  In<double> k;
  In<Vec3> at_rest;
  In<Vec3> wall_force;
  In<double> iblank;

  struct Load {
    Vec3 pressure_force;
    Vec3 viscous_force;
    Vec3 shear;
    double y_plus;
  };

  KEEL_INLINE Load load_on(const Patch& patch) const {
    const Condition& condition = dual.conditions[patch.condition];
    const bool is_modelled =
        condition.kind == Condition::Kind::modelled_wall || condition.watches_modelled_wall;
    const double viscosity =
        fluid.viscosity + (is_modelled ? 0 : eddy_viscosity.load_or(patch.point, 0));
    const Mat3 gradient = velocity_gradient[patch.point];
    const Vec3 viscous =
        is_modelled
            ? -length(patch.area) / dual.modelled_area(patch.point) * wall_force[patch.point]
            : -viscosity * dot(gradient + transposed(gradient), patch.area);
    const Vec3 shear = 1 / length(patch.area) * tangential(viscous, unit(patch.area));
    return {pressure[patch.point] * patch.area, viscous, shear,
            viscosity > 0 ? patch.height * sqrt(fluid.density * length(shear)) / viscosity : 0};
  }

  KEEL_INLINE double courant_at(Index point) const {
    const Vec3 own = velocity[point] - dual.mesh_velocity.load_or(point, {});
    double largest = 0;
    dual.links.for_each(point, [&](Index at, Index other) {
      const Vec3 span = dual.span[at];
      const Vec3 relative = mean(own, velocity[other] - dual.mesh_velocity.load_or(other, {}));
      largest = max(largest, abs(dot(relative, span)) / dot(span, span));
    });
    return largest * dt;
  }
};

enum class Derived {
  function,
  temperature,
  effective_viscosity,
  volume,
  mesh_velocity,
  mesh_displacement,
  coordinates,
  courant,
  vorticity,
  q_criterion,
  lambda_ci,
  velocity_product,
  subfilter_stress,
  resolved_ke,
  reynolds_stress,
  resolved_stress,
  pressure_force,
  viscous_force,
  tau_wall,
  tau_wall_vector,
  y_plus,
};

/// The imaginary part of a matrix's complex eigenvalues, by Cardano's formula.
KEEL_INLINE double swirling_strength(const Mat3& gradient) {
  const Mat3 a = gradient - identity(trace(gradient) / 3);
  const double p = -contract(a, transposed(a)) / 6;
  const double q = dot(a.x, cross(a.y, a.z)) / 2;
  const double discriminant = q * q + p * p * p;
  if (discriminant <= 0) return 0;
  return sqrt(0.75) * abs(std::cbrt(q + sqrt(discriminant)) - std::cbrt(q - sqrt(discriminant)));
}

struct DeriveField {
  using Values = Array<double, 6>;

  Snapshot state;
  Derived kind;
  UserFunction function;
  In<Vec3> mean_velocity;
  In<double> mean_product;
  int width;
  Out<double> field;

  KEEL_HD void operator()(Index point) const {
    const Values values = kind >= Derived::pressure_force ? on_wall(point) : in_fluid(point);
    for (int c = 0; c < width; ++c) field.at(point, c) = values[c];
  }

  KEEL_INLINE static Values of(const Vec3& v) { return {{v.x, v.y, v.z}}; }

  KEEL_INLINE Values in_fluid(Index point) const {
    const Mat3 g = state.velocity_gradient[point];
    const Vec3 u = state.velocity[point];
    const Vec3 position = state.dual.position[point];
    const Vec3 average = mean_velocity.load_or(point, {});
    const double eddy_viscosity = state.eddy_viscosity.load_or(point, 0);
    switch (kind) {
      case Derived::function:
        return of(function(position, state.time));
      case Derived::temperature:
        return {{state.fluid.temperature_at(state.enthalpy[point])}};
      case Derived::effective_viscosity:
        return {{state.fluid.viscosity + eddy_viscosity}};
      case Derived::volume:
        return {{state.dual.volume[point]}};
      case Derived::mesh_velocity:
        return of(state.dual.mesh_velocity.load_or(point, {}));
      case Derived::mesh_displacement:
        return of(position - state.at_rest[point]);
      case Derived::coordinates:
        return of(position);
      case Derived::courant:
        return {{state.courant_at(point)}};
      case Derived::vorticity:
        return {{g.z.y - g.y.z, g.x.z - g.z.x, g.y.x - g.x.y}};
      case Derived::q_criterion:
        return {{(trace(g) * trace(g) - contract(g, transposed(g))) / 2}};
      case Derived::lambda_ci:
        return {{swirling_strength(g)}};
      case Derived::velocity_product:
        return upper_triangle(outer(u, u));
      case Derived::subfilter_stress:
        return upper_triangle(
            subfilter_stress(g, eddy_viscosity, state.fluid.density * state.k.load_or(point, 0)));
      case Derived::resolved_ke:
        return {{dot(u - average, u - average) / 2}};
      default: {
        Values stress = upper_triangle(outer(average, average));
        for (int c = 0; c < width; ++c) {
          const double product = mean_product.at(point, c);
          stress[c] = kind == Derived::resolved_stress ? state.fluid.density * product
                                                       : product - stress[c];
        }
        return stress;
      }
    }
  }

  /// Forces are sums over the point's wall patches, and the rest are means.
  KEEL_INLINE Values on_wall(Index point) const {
    Vec3 sum{};
    double weights = 0;
    const bool is_force = kind == Derived::pressure_force || kind == Derived::viscous_force;
    state.dual.for_each_patch(point, [&](int /*number*/, const Patch& patch,
                                         const Condition& condition) {
      if (condition.kind != Condition::Kind::wall &&
          condition.kind != Condition::Kind::modelled_wall)
        return;
      const Snapshot::Load load = state.load_on(patch);
      const double area = length(patch.area);
      weights += area;
      sum += kind == Derived::pressure_force  ? load.pressure_force
             : kind == Derived::viscous_force ? load.viscous_force
             : kind == Derived::tau_wall_vector
                 ? area * load.shear
                 : Vec3{area * (kind == Derived::y_plus ? load.y_plus : length(load.shear)), 0, 0};
    });
    return of(is_force || weights == 0 ? sum : (1 / weights) * sum);
  }
};

/// Three vectors to add up, and one whose components are maxima.
struct Totals {
  Mat3 sums;
  Vec3 peaks;

  static Totals none() { return {{}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}}; }
};

using CombineTotals = SumsAndMaxima<Totals, 9>;

struct CourantTerm {
  Snapshot state;

  KEEL_HD Totals operator()(Index point) const {
    return {{}, {state.dual.has(point, blanked_bit) ? 0 : state.courant_at(point), 0, 0}};
  }
};

/// The forces of pressure and viscosity, and their moment; the greatest y+, and the least negated.
struct ForceTerm {
  Snapshot state;
  View<const Patch> patches;
  View<const int> side_sets;
  Vec3 centre;

  KEEL_HD Totals operator()(Index number) const {
    const Patch patch = patches[number];
    bool is_chosen = false;
    for (Index s = 0; s < side_sets.size(); ++s)
      is_chosen = is_chosen || side_sets[s] == patch.side_set;
    if (!is_chosen || state.iblank.load_or(patch.point, 1) == 0)
      return {{}, {-HUGE_VAL, -HUGE_VAL, 0}};
    const Snapshot::Load load = state.load_on(patch);
    return {{load.pressure_force, load.viscous_force,
             cross(patch.position - centre, load.pressure_force + load.viscous_force)},
            {load.y_plus, -load.y_plus, 0}};
  }
};

/// The errors, their squares, and the nodes counted.
struct ErrorTerm {
  In<double> computed;
  In<double> exact;
  int width;
  In<double> images;
  In<double> iblank;

  KEEL_HD Totals operator()(Index point) const {
    if (iblank.load_or(point, 1) == 0) return {};
    Vec3 error{};
    for (int c = 0; c < width; ++c) error[c] = abs(computed.at(point, c) - exact.at(point, c));
    return {{images[point] * error, images[point] * times(error, error), {images[point], 0, 0}},
            error};
  }
};

/// Where a probe is, if this rank has a cell around it.
struct Sighting {
  Stencil stencil;
  double coarseness;  ///< Infinite if it has none. Of several cells, the finest is taken.
};

struct LocateProbes {
  Cells cells;
  View<const int> bodies;  ///< Those to look in.
  View<const Pose> poses;
  In<double> iblank;
  View<const Vec3> positions;
  View<Sighting> sightings;

  KEEL_HD void operator()(Index probe) const {
    Sighting best{{}, HUGE_VAL};
    for (Index n = 0; n < bodies.size(); ++n) {
      const int body = bodies[n];
      cells.for_each_around(body, poses[body].at_rest(positions[probe]),
                            [&](int cell, const Stencil& stencil) {
                              bool has_hole = false;
                              for (const int point : stencil.points)
                                has_hole = has_hole || iblank.load_or(point, 1) == 0;
                              if (!has_hole && cells.cells[cell].volume < best.coarseness)
                                best = {stencil, cells.cells[cell].volume};
                            });
    }
    sightings[probe] = best;
  }
};

struct SampleProbes {
  View<const Sighting> sightings;
  In<double> field;
  int column;
  View<double> values;

  KEEL_HD void operator()(Index probe) const {
    values[probe] = interpolated(sightings[probe].stencil, field, column);
  }
};

}  // namespace keel::wind
