// The settings that kernels take: plain values only.
#pragma once

#include "keel/wind/user_function.hpp"

namespace keel::wind {

/// What is solved for. The transported scalars come first.
enum Unknown : int { enthalpy, turbulent_ke, dissipation_rate, velocity, pressure, wall_distance };

inline constexpr int scalar_count = 3;
inline constexpr int unknown_count = 6;

/// How one unknown is discretised.
struct Scheme {
  double hybrid_factor = 0;
  double alpha = 0;
  double alpha_upwind = 1;
  double upwind_factor = 1;
  double tanh_transition = 2;
  double tanh_width = 4;
  double relaxation = 1;
  double laminar_number = 1;  ///< Prandtl's or Schmidt's.
  double turbulent_number = 1;
  bool uses_tanh = false;
  bool is_limited = false;
  bool corrects_skew = true;
  bool has_element_gradient = false;
};

struct Fluid {
  double density = 1;
  double viscosity = 0;
  double specific_heat = 1;
  double zero_enthalpy_temperature = 0;
  double least_temperature = -HUGE_VAL;
  double most_temperature = HUGE_VAL;

  KEEL_INLINE double enthalpy_at(double temperature) const {
    return specific_heat * (temperature - zero_enthalpy_temperature);
  }
  KEEL_INLINE double temperature_at(double enthalpy_value) const {
    return zero_enthalpy_temperature + enthalpy_value / specific_heat;
  }
};

enum class TurbulenceModel { laminar, ksgs, smagorinsky, sst };

struct Turbulence {
  /// A constant of the SST model near walls, and far from them.
  struct Blended {
    double inner;
    double outer;

    KEEL_INLINE double at(double f1) const { return f1 * inner + (1 - f1) * outer; }
  };

  TurbulenceModel model = TurbulenceModel::laminar;
  double c_mu = 0.09;
  double c_mu_epsilon = 0.0856;
  double c_epsilon = 0.845;
  double c_smagorinsky = 0.17;
  double production_limit = 500;
  double beta_star = 0.09;
  double a1 = 0.31;
  double wall_factor = 10;
  double ambient_k = 0;
  double ambient_omega = 0;
  Blended sigma_k{0.85, 1};
  Blended sigma_omega{0.5, 0.856};
  Blended beta{0.075, 0.0828};
  Blended gamma{5.0 / 9, 0.44};
};

/// Terms that are off are zero.
struct Forces {
  Vec3 body_force{};
  Vec3 buoyancy{};  ///< Per volume and per degree above the reference temperature.
  double reference_temperature = 0;
  Vec3 earth_spin{};
  Vec3 stratification{};  ///< The expansion coefficient times gravity, for the source of k.
};

struct Condition {
  /// The outer faces of an overset grid have none. Watched faces are second copies, for output.
  enum class Kind { none, watched, inflow, open, wall, modelled_wall, symmetry };

  Kind kind = Kind::none;
  bool watches_modelled_wall = false;
  UserFunction velocity;
  double pressure = 0;
  Array<double, scalar_count> scalars{};
  Array<bool, scalar_count> fixes_scalar{};
  double heat_flux = 0;             ///< Into the fluid, per area.
  double temperature_gradient = 0;  ///< Along the inward normal.

  KEEL_INLINE bool is_wall() const { return kind == Kind::wall || kind == Kind::modelled_wall; }
};

/// The Monin-Obukhov model of the ground.
struct WallModel {
  enum class Fluctuations { none, schumann, moeng };

  double roughness = 0;
  double kappa = 0;
  double reference_temperature = 0;
  double gravity = 0;
  double beta = 0;
  double gamma = 0;
  Fluctuations fluctuations = Fluctuations::schumann;
  bool uses_plane_means = true;
  bool measures_from_surface = true;  ///< Or else from the reference temperature.
};

/// d(phi)/dt = (now phi + old phi_old + older phi_older) / dt.
struct TimeStep {
  double dt = 1;
  double now = 1;
  double old = -1;
  double older = 0;

  /// The time scale of the projection.
  KEEL_INLINE double scale() const { return dt / now; }
};

}  // namespace keel::wind
