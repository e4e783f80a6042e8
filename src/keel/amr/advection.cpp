// The decks of Parthenon's advection example.
#include "keel/amr/advection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "keel/amr/plane_wave.hpp"
#include "keel/amr/problem.hpp"
#include "keel/amr/profiles.hpp"
#include "keel/mesh/block_sums.hpp"

namespace keel::amr {
namespace {

Profile read_advected_profile(Section& section, const mesh::Geometry& geometry,
                              const Real3& velocity) {
  enum class Shape { wave, smooth_gaussian, hard_sphere };
  const auto shape = section.choice<Shape>("profile", "wave", "The starting profile.",
                                           {{"wave", "smooth_gaussian", "hard_sphere"}, {"block"}});
  const double amplitude =
      section.real("amp", 1e-6, "The height of the Gaussian; times the speed, that of the wave.");
  const PlaneWave wave(section, geometry);
  const double speed = std::hypot(velocity[0], velocity[1], velocity[2]);
  return [=](const Real3& x, std::span<double> cell) {
    const double r_squared = x[0] * x[0] + x[1] * x[1] + x[2] * x[2];
    const double value = shape == Shape::wave ? 1 + amplitude * speed * wave.sine(x)
                         : shape == Shape::smooth_gaussian
                             ? 1 + amplitude * std::exp(-100 * r_squared)
                         : r_squared < 0.15 * 0.15 ? 1
                                                   : 0;
    std::fill(cell.begin(), cell.end(), value);
  };
}

std::vector<Field> advected_fields(int variables, int per_variable, bool with_derived) {
  std::vector<Field> fields;
  for (int v = 0; v < variables; ++v) {
    Field field{.name = v == 0 ? "advected" : fmt::format("advected_{}", v),
                .components = per_variable,
                .first_evolved = v * per_variable};
    for (int c = 0; c < per_variable; ++c) field.labels.push_back(fmt::format("{}_{}", v, c));
    fields.push_back(field);
  }
  const auto derived = [&](const std::string& name, double (*function)(double)) -> Field& {
    const auto derive = [=](std::span<double> q, std::span<double> out) {
      for (int c = 0; c < std::ssize(out); ++c) out[c] = c < per_variable ? function(q[c]) : 0;
    };
    return fields.emplace_back(
        Field{.name = name, .components = std::max(variables, per_variable), .derive = derive});
  };
  Field& logarithm = derived("my_derived_var", [](double q) { return std::log10(q + 1e-5); });
  logarithm.components = 1;
  logarithm.has_component_axis = false;
  if (!with_derived) return fields;
  derived("one_minus_advected", [](double q) { return 1 - q; });
  derived("one_minus_advected_sq", [](double q) { return (1 - q) * (1 - q); });
  derived("one_minus_sqrt_one_minus_advected_sq_12", [](double q) {
    return 1 - std::abs(1 - q);
  }).is_sparse = true;
  derived("one_minus_sqrt_one_minus_advected_sq_37", [](double q) {
    return 1 - (1 - std::abs(1 - q));
  }).is_sparse = true;
  return fields;
}

/// Cell widths come from each block's own edges, as in Parthenon, since the last bit of the step
/// can decide the number of cycles. Unused axes count too, with their full width.
double upwind_dt(const mesh::Tree& tree, const Real3& velocity, double cfl) {
  const mesh::Geometry& geometry = tree.geometry();
  double crossing_time = infinity;
  for (int leaf = 0; leaf < tree.size(); ++leaf) {
    const mesh::Location& block = tree.location(leaf);
    for (int d = 0; d < 3; ++d) {
      const int cells = geometry.block_size[d];
      const double width = (geometry.face(block, d, cells) - geometry.face(block, d, 0)) / cells;
      crossing_time = std::min(crossing_time, width / std::abs(velocity[d]));
    }
  }
  return cfl * crossing_time;
}

}  // namespace

Problem read_advection(Keys& keys, const mesh::Geometry& geometry, int ghost_cells) {
  Section section = keys.section("Advection");
  Problem problem{.package = "advection_package"};
  const double cfl = section.real("cfl", 0.45, "The Courant number along the most limiting axis.",
                                  Range::above(0));
  const Real3 velocity{section.real("vx", 1, "The velocity along x."),
                       section.real("vy", 1, "The velocity along y."),
                       section.real("vz", 1, "The velocity along z.")};
  problem.dt_of_mesh = [=](const mesh::Tree& tree) { return upwind_dt(tree, velocity, cfl); };

  const Range counts{1, most_components};
  const int variables = section.integer("num_vars", 1, "The number of advected fields.", counts);
  int per_variable = section.integer("vec_size", 1, "The components of each field.", counts);
  if (variables * per_variable > most_components) {
    section.complain("vec_size",
                     fmt::format("num_vars x vec_size is past the limit of {}", most_components),
                     "Use fewer.");
    per_variable = 1;
  }
  problem.set_law(Advection{.velocity = velocity}, variables * per_variable);
  problem.fields = advected_fields(
      variables, per_variable,
      section.flag("fill_derived", true, "Offers the one_minus_... fields to dumps."));
  if (!section.flag("v_const", true, "Must be true."))
    section.refuse("v_const", "the velocity field of v_const = false");

  problem.initial = read_advected_profile(section, geometry, velocity);
  if (Profile formulas = read_formulas(keys, problem, {"advected"}, {"advected"}))
    problem.initial = formulas;

  problem.criteria = {
      {.measure = Criterion::Measure::interface,
       .components = problem.scalars,
       .margin = ghost_cells,
       .refine_above =
           section.real("refine_tol", 0.3,
                        "Splits a block with values above this and others below derefine_tol."),
       .coarsen_below =
           section.real("derefine_tol", 0.03, "Merges blocks whose values are all below this.")}};

  problem.history_names = {"total_advected",    "advected_powers_0", "advected_powers_1",
                           "advected_powers_2", "max_advected",      "min_advected"};
  problem.history = [](const Solution& now) {
    const auto [powers, least, most] = mesh::statistics_of(now.mesh, now.field, now.halo, 0);
    return std::vector{powers[0], powers[0], powers[1], powers[2], most, least};
  };
  if (section.flag("compute_error", false,
                   "Adds the distance from the starting profile to advection-errors.dat.")) {
    problem.conclude = [initial = problem.initial](const Solution& now,
                                                   const std::filesystem::path& folder) {
      const auto [l1, largest] = errors_against(now, initial, 1)[0];
      append_error_row(now, folder / "advection-errors.dat", "L1  max_error/L1  max_error",
                       {l1, l1 > 0 ? largest / l1 : 0, largest});
    };
  }
  return problem;
}

}  // namespace keel::amr
