#include <fmt/format.h>

#include "keel/flow/key_readers.hpp"

namespace keel::flow {
namespace {

Problem read_problem(Section prob, int dimensions) {
  const Index number = prob.integer("probtype", required,
                                    "1 rest, 2 heavy drop, 3 density jump, 4 uniform stream, 5 "
                                    "double shear layer, 6 hot spot, 7 vortex tube, "
                                    "8 convected vortex, 10 Rayleigh-Taylor, 11 Taylor-Green. With "
                                    "a formula, it may be left out for 1.");
  if (number == 100) {
    prob.complain("probtype", "keel does not have forced turbulence (probtype 100)",
                  "Choose another prob.probtype.");
  } else if (number < 1 || number == 9 || number > 11) {
    prob.complain("probtype", fmt::format("there is no probtype {}", number),
                  "Use 1 to 8, 10 or 11.");
  } else if (number == 7 && dimensions < 3) {
    prob.complain("probtype", "the vortex tube (probtype 7) is a 3D problem",
                  "Run it with --dim 3.");
  } else {
    return static_cast<Problem>(number);
  }
  return Problem::rest;
}

}  // namespace

void read_initial_keys(Keys& keys, Settings& settings) {
  const int dimensions = settings.domain.dimensions;
  Section prob = keys.section("prob");
  InitialSettings& initial = settings.initial;
  bool has_formula = false;
  for (std::size_t n = 0; n < initial.formulas.size(); ++n) {
    const auto quantity = static_cast<Quantity>(n);
    auto formula = read_function(prob, quantity,
                                 "A formula of x, y, z and t, in place of the problem's field.");
    if (!formula) continue;
    has_formula = true;
    if (settings.has(quantity)) {
      initial.formulas[n] = std::move(formula);
    } else {
      settings.notes.push_back(fmt::format(
          "prob.{}_function has no effect, as the run lacks that field.", name_of(quantity)));
    }
  }
  initial.problem = read_problem(prob.needed_if(!has_formula), dimensions);
  const Range positive = Range::above(0);
  initial.density = prob.real(
      "density_ic", 1,
      "The density, but not in 1, 3 and 10; of the drop in 2, and its inverse in the spot of 6.",
      positive);
  initial.velocity =
      read_point(prob, "velocity_ic", 0, "The velocity of 2, 3, 4 and 6.", dimensions);
  initial.interface_width = prob.real(
      "interface_width", 1, "The width of blobs' edges, layers and interfaces.", positive);
  initial.blob_centre = read_point(prob, "blob_center", 0,
                                   "The centre of the drop, spot or blob of tracer.", dimensions);
  initial.blob_radius = prob.real("blob_radius", 0.1, "Its radius.");
  initial.direction = static_cast<int>(
      prob.integer("direction", 0, "The axis along which the layers of 5 flow.", {0, 1}));
  initial.densities = {
      prob.real("rho_1", 1, "The density below the interface of 3 and 10.", positive),
      prob.real("rho_2", 2, "That above it.", positive)};
  initial.tracers = {prob.real("tra_1", 0, "The tracer below it."),
                     prob.real("tra_2", 1, "That above it.")};
  initial.perturbation =
      prob.real("perturbation_amplitude", 1, "The height of the wave on the interface of 10.");
  const double factor =
      prob.real("velocity_factor", 0, "The speed of 11. It replaces the x of velocity_ic.");
  if (prob.has("velocity_factor")) initial.velocity[0] = factor;
  initial.wave_numbers = {prob.real("a", 1, "The waves per unit length of 11 along x."),
                          prob.real("b", 1, "Along y."), prob.real("c", 1, "Along z.")};
  initial.vortex_centre = {prob.real("xvort", 0.5, "The x of the vortex of 8."),
                           prob.real("yvort", 0.5, "Its y."), 0};
  initial.vortex_radius = prob.real("rvort", 0.07, "Its radius.", positive);
  initial.vortex_strength = prob.real("forcevort", 6, "Its strength.");
  initial.mean_flow_direction = static_cast<int>(prob.integer(
      "meanFlowDir", 0,
      "Its stream: 1 along x, 2 along y, 3 diagonal, negative for backwards. 0 leaves all at rest.",
      {-3, 3}));
  initial.mean_flow_speed = prob.real("meanFlowMag", 0, "The speed of that stream.");

  if (initial.problem == Problem::rest && (initial.density != 1 || initial.velocity != Real3{})) {
    settings.notes.emplace_back(
        "probtype 1 starts at rest with a density of 1, whatever density_ic and velocity_ic say. "
        "Use probtype 4, or formulas.");
  }
  for (const char* name : {"xlo", "xhi", "ylo", "yhi", "zlo", "zhi"}) {
    const Boundary& side = settings.boundaries[name[0] - 'x'][name[1] == 'l' ? 0 : 1];
    if (side.kind == BoundaryKind::inflow && initial.problem == Problem::uniform_stream &&
        initial.density != 1 && !side.density.formula && !keys.section(name).has("density")) {
      settings.notes.push_back(
          fmt::format("the fluid that enters has a density of 1, unless {}.density is set.", name));
    }
  }
  if (initial.problem == Problem::taylor_green && initial.velocity[0] == 0) {
    prob.complain("velocity_factor", "the Taylor-Green vortex has no speed",
                  "Set prob.velocity_factor, to 1 for instance.");
  }
  if (settings.physics.has_temperature && initial.problem <= Problem::uniform_stream &&
      !initial.formulas[static_cast<int>(Quantity::temp)]) {
    settings.notes.emplace_back("the temperature starts at 1; prob.temp_function sets another.");
  }
}

}  // namespace keel::flow
