#include "keel/wind/state.hpp"

namespace keel::wind {

State::State(const Settings& settings, const Dual& dual)
    : step_number(settings.time.first_step),
      time(settings.time.start),
      step{settings.time.dt},
      velocity(dual.points()),
      pressure("pressure", dual.points()),
      pressure_gradient("pressure gradient", dual.points()),
      mass_flux("mass fluxes", dual.link_places()),
      open_mass_flux("open mass fluxes", dual.patch_places()),
      flux_velocity(velocity.now.like()),
      flux_pressure(pressure.like()),
      flux_pressure_gradient(pressure_gradient.like()) {
  const Places& points = dual.points();
  for (const Unknown unknown : {enthalpy, turbulent_ke, dissipation_rate}) {
    if (settings.solves(unknown)) scalars[unknown] = Transported<double>(points);
  }
  if (settings.scales_projection_by_diagonal) {
    mobility = {"mobility", points};
    mobility.fill(points.all, [](Index /*point*/) { return 1; });
  }
  if (settings.turbulence.model != TurbulenceModel::laminar)
    eddy_viscosity = {"eddy viscosity", points};
  if (settings.solves(wall_distance)) distance = {"wall distance", points};
  if (settings.boundary_layer.wall_model) {
    wall_force = {"wall force", points};
    wall_heat = {"wall heat", points};
    friction_velocity = {"friction velocity", points};
  }
}

std::vector<NamedField> State::saved_fields() {
  std::vector<NamedField> fields{{"velocity", &velocity.now},
                                 {"velocity_old", &velocity.old},
                                 {"dudx", &velocity.gradient},
                                 {"pressure", &pressure},
                                 {"dpdx", &pressure_gradient},
                                 {"flux_velocity", &flux_velocity},
                                 {"flux_pressure", &flux_pressure},
                                 {"flux_dpdx", &flux_pressure_gradient},
                                 {"mobility", &mobility, true},
                                 {"turbulent_viscosity", &eddy_viscosity, true},
                                 {"minimum_distance_to_wall", &distance},
                                 {"wall_model_force", &wall_force},
                                 {"wall_model_heat", &wall_heat},
                                 {"wall_friction_velocity", &friction_velocity}};
  const Array<const char*, scalar_count> gradients{"dhdx", "dkdx", "dwdx"};
  for (int s = 0; s < scalar_count; ++s) {
    fields.push_back({unknown_names[s], &scalars[s].now});
    fields.push_back({unknown_names[s] + std::string("_old"), &scalars[s].old});
    fields.push_back({gradients[s], &scalars[s].gradient});
  }
  if (!wall_force.empty()) fields.push_back({"wall_model_ke", &scalars[turbulent_ke].targets});
  std::erase_if(fields, [](const NamedField& named) { return named.field->empty(); });
  return fields;
}

}  // namespace keel::wind
