// The decks of Parthenon's Burgers benchmark, Parthenon-VIBE.
#include "keel/amr/burgers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "keel/amr/problem.hpp"

namespace keel::amr {
namespace {

void vibe_profile(const Real3& position, std::span<double> cell) {
  using std::numbers::pi;
  const auto [x, y, z] = position.values;
  const auto beam = [](double a, double b) {
    return std::exp(-30 * a * a) * std::exp(-30 * b * b);
  };
  cell[0] = (std::tanh(-20 * x) * std::cos(pi * x) + 1) * beam(y, z);
  cell[1] = (std::sin(pi * y) + 0.2) * beam(x, z);
  cell[2] = (std::tanh(-20 * z) * std::cos(pi * z) + 0.5) * beam(x, y);
  const bool is_in_rod = std::abs(x) < 0.025 && std::abs(y) < 0.15 && std::abs(z) < 0.025;
  std::fill(cell.begin() + Burgers::size, cell.end(), is_in_rod ? 11 : 1);
}

void derive_energy(std::span<double> q, std::span<double> out) {
  out[0] = 0.5 * q[3] * (q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
}

}  // namespace

Problem read_burgers(Keys& keys, const mesh::Geometry& geometry, int /*ghost_cells*/) {
  Section section = keys.section("burgers");
  Problem problem{.package = "burgers_package"};
  problem.cfl =
      section.real("cfl", 0.8, "The Courant number, summed over the axes.", Range::above(0));
  const bool is_linear =
      section.choice<bool>("recon", "weno5", "The reconstruction.", {{"weno5", "linear"}});
  problem.reconstruction = is_linear ? Reconstruction::centred : Reconstruction::weno_blend;
  const bool copies_vibe = section.choice<bool>(
      "flux", "true", "The true flux, or Parthenon's, which is too small, to compare benchmarks.",
      {{"true", "vibe"}});
  problem.set_law(Burgers{.copies_vibe = copies_vibe},
                  section.integer("num_scalars", 1, "The number of passive scalars.",
                                  {1, most_components - Burgers::size}));
  section.ignore({"kx_fact", "ky_fact", "kz_fact"});
  problem.fields = {{.name = "U", .components = problem.components.count, .first_evolved = 0},
                    {.name = "derived", .derive = derive_energy, .has_component_axis = false}};

  std::vector<std::string> names{"u", "v", "w"};
  for (int s = 0; s < problem.scalars; ++s) names.push_back("scalar_" + std::to_string(s));
  problem.initial = read_formulas(keys, problem, names, {});
  if (!problem.initial) problem.initial = vibe_profile;

  OctantSquares terms{.components = problem.components.count};
  for (int d = 0; d < 3; ++d) {
    terms.middle[d] = geometry.position(d, 1, 2);
    terms.tolerance[d] = 1e-13 * (std::abs(geometry.lower[d]) + std::abs(geometry.upper[d]));
  }
  for (int octant = 0; octant < 8; ++octant)
    problem.history_names.push_back("MS Mass " + std::to_string(octant));
  problem.history = [terms](const Solution& now) {
    const auto sums = mesh::reduce_field(now.mesh, now.field, now.halo, terms);
    const auto means = OctantSquares::weighted(sums, 1 / now.mesh.geometry().volume());
    return std::vector(means.begin(), means.end());
  };
  return problem;
}

}  // namespace keel::amr
