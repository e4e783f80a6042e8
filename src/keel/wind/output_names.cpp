#include "keel/wind/output_names.hpp"

#include <fmt/format.h>

#include "keel/input/complaints.hpp"

namespace keel::wind {
namespace {

std::set<std::string> instantaneous_fields(const Settings& settings) {
  std::set<std::string> names{"velocity",
                              "velocity_old",
                              "dudx",
                              "pressure",
                              "dpdx",
                              "flux_velocity",
                              "flux_pressure",
                              "flux_dpdx",
                              "effective_viscosity_u",
                              "dual_nodal_volume",
                              "mesh_velocity",
                              "mesh_displacement",
                              "courant",
                              "vorticity",
                              "q_criterion",
                              "lambda_ci",
                              "velocity_product",
                              "sfs_stress_inst",
                              "pressure_force",
                              "viscous_force",
                              "tau_wall",
                              "tau_wall_vector",
                              "yplus",
                              "density",
                              "viscosity",
                              "iblank"};
  for (const auto& [unknown, gradient] :
       {std::pair{enthalpy, "dhdx"}, {turbulent_ke, "dkdx"}, {dissipation_rate, "dwdx"}}) {
    const std::string name = unknown_names[unknown];
    if (settings.solves(unknown)) names.insert({name, name + "_old", gradient});
  }
  if (settings.solves(enthalpy)) names.insert({"temperature", "specific_heat"});
  if (settings.solves(wall_distance)) names.insert("minimum_distance_to_wall");
  if (settings.scales_projection_by_diagonal) names.insert("mobility");
  if (settings.turbulence.model != TurbulenceModel::laminar) names.insert("turbulent_viscosity");
  if (settings.periodic.empty()) names.insert("current_coordinates");
  if (settings.boundary_layer.wall_model) {
    names.insert({"wall_model_force", "wall_model_heat", "wall_friction_velocity"});
    if (settings.solves(turbulent_ke)) names.insert("wall_model_ke");
  }
  for (const auto& [name, function] : settings.output.norms.exact) names.insert(name + "_exact");
  return names;
}

void require_field(const std::set<std::string>& names, const std::string& field, const Place& place,
                   const char* use) {
  if (names.contains(field)) return;
  refuse_at(place, fmt::format("there is no field \"{}\" to {}", field, use),
            fmt::format("{}This run has: {}.", suggestion(field, {names.begin(), names.end()}),
                        fmt::join(names, ", ")));
}

}  // namespace

std::set<std::string> field_names(const Settings& settings) {
  std::set<std::string> names = instantaneous_fields(settings);
  const AverageSettings& averages = settings.output.averages;
  for (const auto& [name, of] : averages.fields) names.insert(name);
  if (averages.mean_velocity.empty()) return names;
  names.insert({"resolved_turbulent_ke", "resolved_favre_turbulent_ke"});
  if (averages.fields.contains("mean_velocity_product"))
    names.insert({"reynolds_stress", "favre_stress", "resolved_stress"});
  return names;
}

void require_known_fields(const Settings& settings) {
  const OutputSettings& output = settings.output;
  for (const auto& [name, of] : output.averages.fields)
    require_field(instantaneous_fields(settings), of, output.averages.place, "average");
  const std::set<std::string> names = field_names(settings);
  for (const ProbeSettings::Set& set : output.probes.sets) {
    for (const std::string& field : set.fields) require_field(names, field, set.place, "probe");
  }
}

std::vector<std::string> output_file_names(const Settings& settings) {
  const OutputSettings& output = settings.output;
  const BoundaryLayerSettings& layer = settings.boundary_layer;
  std::vector<std::string> names;
  if (!output.results.name.empty() && output.results.interval > 0)
    names.push_back(output.results.name);
  if (!output.norms.exact.empty()) names.push_back(output.norms.file.name);
  for (const ForceSettings& forces : output.forces) names.push_back(forces.file.name);
  for (const ProbeSettings::Set& set : output.probes.sets) names.push_back(probe_file_name(set));
  if (layer.momentum_forcing && layer.momentum_forcing->is_computed) {
    for (const char* component : {"Ux", "Uy", "Uz"})
      names.push_back(source_file_name(layer, component));
  }
  if (layer.temperature_forcing && layer.temperature_forcing->is_computed)
    names.push_back(source_file_name(layer, "T"));
  if (!layer.has_statistics) return names;
  names.push_back(layer.statistics_file);
  for (const char* quantity : {"velocity", "resolved_stress", "sfs_stress"})
    names.push_back(profile_file_name(quantity));
  if (layer.has_temperature_statistics) names.push_back(profile_file_name("temperature"));
  return names;
}

std::string probe_file_name(const ProbeSettings::Set& set) {
  return set.name + (set.columns == 0 ? "_0.dat" : "_N_0.dat");
}

std::string source_file_name(const BoundaryLayerSettings& layer, const std::string& component) {
  std::string name = layer.source_file_pattern;
  return name.replace(name.find("%s"), 2, component);
}

std::string profile_file_name(const std::string& quantity) {
  return "abl_" + quantity + "_stats.dat";
}

}  // namespace keel::wind
