// The hydrodynamics of AthenaPK's decks.
#include "keel/amr/euler.hpp"

#include "keel/amr/euler_problems.hpp"

namespace keel::amr {
namespace {

Euler read_gas(Section& hydro) {
  hydro.choice<int>("fluid", "euler", "Magnetic fields are not available.",
                    {{"euler"}, {"glmmhd"}});
  hydro.choice<int>("eos", "adiabatic", "The equation of state.", {{"adiabatic"}, {"isothermal"}});
  const double gamma =
      hydro.real("gamma", required, "The ratio of specific heats.", Range::above(1));
  const Euler gas{
      .gamma = gamma,
      .energy_per_pressure = 1 / (gamma - 1),
      .shock_factor = (gamma + 1) / (2 * gamma),
      .solver = hydro.choice<Euler::Solver>("riemann", required, "The Riemann solver.",
                                            {{"hlle", "hllc", "llf"}, {"hlld", "none"}}),
      .density_floor = hydro.real("dfloor", -1, "The least density, if above 0."),
      .pressure_floor = hydro.real("pfloor", -1, "The least pressure, if above 0."),
      .speed_ceiling = hydro.real("vceil", infinity, "The largest speed.", Range::above(0))};
  if (hydro.real("Tfloor", -1, "Must be off.") > 0)
    hydro.refuse("Tfloor", "units, which a temperature floor needs");
  if (hydro.real("Tceil", infinity, "Must be off.") < DBL_MAX)
    hydro.refuse("Tceil", "units, which a temperature ceiling needs");
  if (!hydro.flag("calc_dt_hyp", true, "Must be true."))
    hydro.refuse("calc_dt_hyp", "steps that ignore the flow's speed");
  hydro.ignore({"scratch_level", "glmmhd_source", "glmmhd_alpha", "He_mass_fraction"});
  return gas;
}

std::vector<Criterion> read_gas_criteria(Keys& keys) {
  enum class Type { unset, pressure_gradient, xyvelocity_gradient, maxdensity };
  using Measure = Criterion::Measure;
  Section section = keys.section("refinement");
  const auto type = section.choice<Type>(
      "type", "unset", "What an adaptive mesh follows.",
      {{"unset", "pressure_gradient", "xyvelocity_gradient", "maxdensity"}, {"user"}});
  const auto threshold = [&](Type owner, const std::string& key, const std::string& help) {
    return section.needed_if(type == owner).real(key, required, help, {.least = 0});
  };
  const double pressure = threshold(
      Type::pressure_gradient, "threshold_pressure_gradient",
      "Splits where the relative change per cell is above this; merges below a quarter of it.");
  const double shear =
      threshold(Type::xyvelocity_gradient, "threshold_xyvelocity_gradient",
                "Splits where the shear per cell is above this; merges below half of it.");
  const double dense =
      threshold(Type::maxdensity, "maxdensity_refine_above", "Splits above this density.");
  const double thin =
      threshold(Type::maxdensity, "maxdensity_deref_below", "Merges below this density.");
  switch (type) {
    case Type::pressure_gradient:
      return {{.measure = Measure::relative_gradient,
               .component = Euler::pressure,
               .is_primitive = true,
               .margin = 1,
               .refine_above = pressure,
               .coarsen_below = pressure / 4}};
    case Type::xyvelocity_gradient:
      return {{.measure = Measure::shear,
               .component = Euler::first_vector,
               .components = 2,
               .is_primitive = true,
               .margin = 1,
               .refine_above = shear,
               .coarsen_below = shear / 2}};
    case Type::maxdensity:
      return {{.measure = Measure::value, .refine_above = dense, .coarsen_below = thin}};
    default:
      return {};
  }
}

}  // namespace

Problem read_euler(Keys& keys, const mesh::Geometry& geometry, int /*ghost_cells*/) {
  Section hydro = keys.section("hydro");
  const Euler gas = read_gas(hydro);
  Problem problem{
      .package = "Hydro",
      .admissible_states = "of positive density and pressure",
      .remedy = "Lower cfl, or set first_order_flux_correct, dfloor and pfloor in <hydro>."};
  problem.set_law(gas, hydro.integer("nscalars", 0, "The number of passive scalars.",
                                     {0, most_components - Euler::size}));
  problem.parameters = {{"Hydro/AdiabaticIndex", gas.gamma}};
  problem.reconstruction = read_reconstruction(hydro, required);
  problem.corrects_to_first_order = read_first_order_correction(hydro);
  problem.has_floors =
      gas.density_floor > 0 || gas.pressure_floor > 0 || gas.speed_ceiling < DBL_MAX;
  if (const double dt = hydro.real("max_dt", -1, "The largest step, if above 0."); dt > 0)
    problem.largest_dt = dt;
  problem.cfl =
      keys.section("parthenon/time")
          .real("cfl", 0.3, "The Courant number along the most limiting axis.", Range::above(0));
  problem.criteria = read_gas_criteria(keys);

  std::vector<std::string> conserved{"density", "momentum_density_1", "momentum_density_2",
                                     "momentum_density_3", "total_energy_density"};
  std::vector<std::string> primitive{"density", "velocity_1", "velocity_2", "velocity_3",
                                     "pressure"};
  for (int s = 0; s < problem.scalars; ++s) {
    conserved.push_back("scalar_density_" + std::to_string(s));
    primitive.push_back("scalar_" + std::to_string(s));
  }
  problem.fields = {{.name = "cons",
                     .components = problem.components.count,
                     .labels = conserved,
                     .first_evolved = 0},
                    primitive_field(problem, "prim", primitive)};
  problem.initial = read_formulas(keys, problem, primitive, {"density", "pressure"});
  read_gas_problem(keys, geometry, gas, problem);

  problem.history_names = {"mass", "1-mom", "2-mom", "3-mom", "KE", "tot-E"};
  problem.history = [](const Solution& now) {
    const auto totals = mesh::reduce_field(now.mesh, now.field, now.halo, GasTotals{});
    return std::vector(totals.begin(), totals.end());
  };
  return problem;
}

}  // namespace keel::amr
