#include "keel/wind/job.hpp"

#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/wind/atmosphere.hpp"
#include "keel/wind/lineage.hpp"
#include "keel/wind/mesh_variables.hpp"
#include "keel/wind/output_names.hpp"
#include "keel/wind/restart.hpp"

namespace keel::wind {
namespace {

/// Nalu-Wind's paths start from the working folder. Failing that, they may start from the deck's.
std::filesystem::path find_mesh(const std::filesystem::path& name,
                                const std::filesystem::path& deck) {
  const std::filesystem::path beside = deck.parent_path() / name;
  std::error_code absent;
  const bool is_here = std::filesystem::exists(name, absent) || !pieces_of(name).empty();
  return !is_here && (std::filesystem::exists(beside, absent) || !pieces_of(beside).empty())
             ? beside
             : name;
}

/// Zero is a fair start for the other unknowns, but not for these.
void require_initial_scalars(const Settings& settings, const MeshSlab& mesh) {
  for (const Unknown unknown : {enthalpy, dissipation_rate}) {
    if (!settings.solves(unknown)) continue;
    const auto variable = settings.variables_from_mesh.find(unknown);
    if (variable != settings.variables_from_mesh.end() &&
        has_scalar(mesh, variable->second, settings.time_in_mesh))
      continue;
    std::vector<bool> is_set(mesh.blocks.size());
    for (const InitialCondition& condition : settings.initial_conditions) {
      if (!condition.values.contains(unknown)) continue;
      for (const int block : mesh.find_blocks(condition.blocks)) is_set[block] = true;
    }
    for (std::size_t block = 0; block < is_set.size(); ++block) {
      if (is_set[block] || mesh.blocks[block].total == 0) continue;
      refuse_at(
          settings.initial_conditions.empty() ? settings.fluid_blocks.place
                                              : settings.initial_conditions[0].blocks.place,
          fmt::format("{} has no initial {}", name_of(mesh.blocks[block]), given_name(unknown)),
          "Give it in initial_conditions, or take it from a variable that the mesh has with "
          "input_variables_from_file.");
    }
  }
}

}  // namespace

Job::Job(const RunRequest& request) : deck_path(request.deck), deck_text(request.read_deck()) {
  std::string deck_name = deck_path.string();
  ranks::together([&] {
    const bool gives_time = std::any_of(
        request.overrides.begin(), request.overrides.end(),
        [](const std::string& text) { return text.find("restart_time") != std::string::npos; });
    if (!request.restart.empty())
      mesh_path = gives_time ? request.restart : latest_restart_file(request.restart);
    if (mesh_path != request.restart) {
      say(
          fmt::format("The run of {} went on in {}. For an earlier state, give "
                      "realms.0.restart.restart_time=TIME.",
                      request.restart.string(), mesh_path.string()));
    }
    if (request.deck.empty() && deck_text.empty() && !request.restart.empty()) {
      std::tie(deck_text, overrides) = deck_in_restart(mesh_path);
      deck_name = "the deck in " + mesh_path.string();
    }
    // A command that is given again changes nothing, and so goes on in the same restart file.
    if (std::mismatch(request.overrides.rbegin(), request.overrides.rend(), overrides.rbegin(),
                      overrides.rend())
            .first != request.overrides.rend()) {
      overrides.insert(overrides.end(), request.overrides.begin(), request.overrides.end());
    }
    const Deck deck = parse_deck(deck_text, deck_name, overrides);
    Keys keys(deck);
    settings = read_settings(keys);
    for (const std::string& note : keys.finish(request.allow_unknown_keys)) say(note);
    require_known_fields(settings);

    is_restart = !request.restart.empty() || settings.output.restart_time;
    if (!request.restart.empty()) {
      // A time in the deck is for the file that it names as its mesh.
      if (!gives_time) settings.output.restart_time.reset();
    } else if (!lower_case(settings.mesh).starts_with("generated:")) {
      mesh_path = find_mesh(settings.mesh, deck_path);
    } else if (is_restart) {
      refuse_at(settings.mesh_place, "the deck has a restart_time, but its mesh is generated",
                "Name the restart file as the mesh, or after --restart.");
    }
    run_id = is_restart ? resumed_run_id(mesh_path, settings.output.restart_time) : fresh_run_id();
  });
}

Domain Job::read_domain() {
  Mesh generated;
  ranks::together([&] {
    if (mesh_path.empty())
      generated = generate_mesh(settings.mesh, settings.mesh_place, own_portion());
  });
  MeshSlab slab = mesh_path.empty() ? MeshSlab(std::move(generated)) : read_exodus(mesh_path);
  if (is_restart) check_restart_mesh(slab);
  Domain domain(std::move(slab), settings);
  if (!is_restart) require_initial_scalars(settings, domain.slab);
  plane_heights(settings, domain);
  // Beside a wall, the edges of other shapes give a wrong gradient even to a linear field, and the
  // mass fluxes then feed an instability.
  for (const Block& block : domain.slab.blocks) {
    const bool is_box = block.shape == Shape::hexahedron || block.shape == Shape::quadrilateral;
    settings.schemes[pressure].has_element_gradient |=
        !settings.names_pressure_gradient && block.total > 0 && !is_box;
  }
  return domain;
}

Geometry Job::checked_geometry(const Domain& domain) const {
  bool needs_weights = false;
  for (int unknown = 0; unknown < unknown_count; ++unknown) {
    needs_weights |= settings.solves(static_cast<Unknown>(unknown)) &&
                     settings.schemes[unknown].has_element_gradient;
  }
  Geometry geometry;
  ranks::together([&] {
    geometry = geometry_of(domain, needs_weights);
    check_wall_model(settings, domain, geometry);
  });
  return geometry;
}

Extents extents_of(const Domain& domain, const Geometry& geometry) {
  return {domain.points(), domain.mesh.elements(), std::ssize(geometry.links.entries),
          std::ssize(geometry.gradient_weights.entries), std::ssize(geometry.patches.entries)};
}

Index device_bytes_for(const Settings& settings, const Extents& extents) {
  // In doubles, or their worth.
  double per_link = 15.5;  // Geometry, fluxes, two matrices, and multigrid's levels.
  double per_point = 88;   // The flow's state, two Krylov methods, and a field for output.
  double per_patch = 11;
  int scalars = 0;
  for (const Unknown unknown : {enthalpy, turbulent_ke, dissipation_rate})
    scalars += settings.solves(unknown);
  if (scalars > 0) {
    per_point += 10 * scalars + 16;
    per_link += 1;
  }
  if (!settings.is_segregated) {
    per_point += 9;
    per_link += 1;
    per_patch += 2;
  }
  if (!settings.bodies.empty()) {
    per_point += 8;
    per_link += 6;
    per_patch += 10;
  }
  if (settings.boundary_layer.wall_model) per_point += 6;
  if (settings.solves(wall_distance)) per_point += 6;
  per_point += 6 * static_cast<double>(settings.output.averages.fields.size());
  double doubles = per_link * static_cast<double>(extents.links) +
                   per_point * static_cast<double>(extents.points) +
                   per_patch * static_cast<double>(extents.patches) +
                   3.5 * static_cast<double>(extents.gradient_weights);
  const auto points = static_cast<double>(extents.points);
  const double search = 13 * static_cast<double>(extents.elements) + 3.5 * points;
  if (!settings.overset.grids.empty()) doubles += search + 20 * points;
  if (!settings.output.probes.sets.empty()) doubles += search;
  constexpr Index small_buffers = 1 << 20;
  return static_cast<Index>(doubles) * bytes_of<double> + small_buffers;
}

}  // namespace keel::wind
