// All that one step hands to the next.
#pragma once

#include <array>

#include "keel/wind/dual.hpp"
#include "keel/wind/transport_kernels.hpp"

namespace keel::wind {

/// A field by the name that decks and files give it.
struct NamedField {
  std::string name;
  Columns* field;
  bool is_optional = false;  ///< A restart can do without it.
};

/// A quantity that the flow carries.
template <class T>
struct Transported {
  Transported() = default;
  explicit Transported(const Places& points)
      : now("solution", points),
        old(now.like()),
        older(now.like()),
        targets("boundary values", points),
        gradient("gradient", points) {}

  void shift_levels() {
    std::swap(old, older);
    old.assign(now);
  }

  Field<T> now;
  Field<T> old;
  Field<T> older;
  Field<T> targets;  ///< Where a condition fixes it.
  Field<GradientOf<T>> gradient;
};

/// Fields that the deck's models do not need are empty.
struct State {
  State(const Settings& settings, const Dual& dual);

  /// What a restart file holds of this.
  std::vector<NamedField> saved_fields();

  template <class T>
  Carried<T> carried(const Transported<T>& quantity, const Scheme& scheme, double density) const {
    return {scheme,          step,         density,      velocity.now,   mass_flux,
            open_mass_flux,  quantity.now, quantity.old, quantity.older, quantity.gradient,
            quantity.targets};
  }

  Index step_number = 0;
  double time = 0;
  TimeStep step;  ///< The one under way, or the last.
  bool has_stepped = false;

  Transported<Vec3> velocity;
  std::array<Transported<double>, scalar_count> scalars;
  Field<double> pressure;
  Field<Vec3> pressure_gradient;
  Field<double> mass_flux;
  Field<double> open_mass_flux;

  /// What the mass fluxes were made from, before the projection. Unlike them, these sit at points.
  Field<Vec3> flux_velocity;
  Field<double> flux_pressure;
  Field<Vec3> flux_pressure_gradient;

  Field<double> mobility;
  Field<double> eddy_viscosity;
  Field<double> distance;
  Field<Vec3> wall_force;
  Field<double> wall_heat;
  Field<double> friction_velocity;
};

}  // namespace keel::wind
