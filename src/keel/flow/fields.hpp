// Where each quantity is among the components of a cell.
#pragma once

#include <vector>

#include "keel/flow/settings.hpp"

namespace keel::flow {

/// The state holds all that a cell carries from step to step. Its first components are advected:
/// the velocity, the density, the tracers and the temperature.
struct Fields {
  static constexpr int most_advected = 7;
  static constexpr int absent = -1;

  Fields() = default;
  explicit Fields(const Settings& settings);

  int dimensions = 0;
  int density = 0;
  int temperature = absent;
  int advected = 0;
  int pressure_gradient = 0;
  int expansion = absent;  ///< The divergence that heating causes, and then its rate of change.
  int averages = absent;   ///< The time integrals of the velocity, and of its squared deviation.
  int count = 0;

  /// A step's work space starts with the diffusion term of each advected component.
  int carrier = 0;  ///< The mean of the projected velocities on a cell's faces.
  int eddy_viscosity = absent;
  int mid_expansion = absent;  ///< The expansion at the middle of the step.
  int work_count = 0;

  unsigned conserved = 0;  ///< A bit for each component that is advected in conservative form.
  bool advects_momentum = false;

  KEEL_INLINE bool is_velocity(int component) const { return component < dimensions; }
  KEEL_INLINE bool is_conserved(int component) const { return (conserved >> component & 1) != 0; }

  /// Whether what is advected is the stored value times the density.
  KEEL_INLINE bool is_momentum(int component) const {
    return advects_momentum && is_velocity(component);
  }

  /// Whether what diffuses is the stored value over the density.
  KEEL_INLINE bool is_mass_fraction(int component) const {
    return component > density && is_conserved(component);
  }

  /// Whether the density multiplies the time derivative of what diffuses.
  KEEL_INLINE bool has_inertia(int component) const {
    return is_velocity(component) || component == temperature || is_mass_fraction(component);
  }

  /// The quantity that each component of the state is stored as.
  std::vector<Quantity> quantities() const;

  /// Absent if the quantity is derived.
  int component_of(Quantity quantity) const;
};

}  // namespace keel::flow
