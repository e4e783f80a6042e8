// The top of the deck: solvers, equations, the fluid, initial values and time.
#include <fmt/format.h>

#include <algorithm>

#include "keel/input/yaml_deck.hpp"
#include "keel/wind/deck_node.hpp"

namespace keel::wind {
namespace {

constexpr Range iteration_counts{1, 10'000};

struct LinearSolver {
  double tolerance;
  bool is_segregated;

  friend bool operator==(const LinearSolver&, const LinearSolver&) = default;
};

std::map<std::string, LinearSolver> read_linear_solvers(const DeckNode& root) {
  std::map<std::string, LinearSolver> solvers;
  for (DeckNode solver : root.items("linear_solvers")) {
    const std::string name = solver.text("name", required, "What the equations call it.");
    const LinearSolver given{
        solver.real("tolerance", 1e-4, "The residual to reach, as a share of the first.",
                    {.least = 0, .most = 1, .excludes_least = true}),
        solver.flag("segregated_solver", false,
                    "Whether the x-x block of the momentum matrix serves all components.")};
    if (solvers.emplace(name, given).first->second != given)
      solver.complain("name", fmt::format("two different solvers are named {}", name),
                      "Rename one.");
    solver.ignore({"type",
                   "method",
                   "preconditioner",
                   "max_iterations",
                   "kspace",
                   "output_level",
                   "absolute_tolerance",
                   "sync_alg",
                   "muelu_xml_file_name",
                   "summarize_muelu_timer",
                   "hypre_cfg_file",
                   "hypre_cfg_node",
                   "recompute_preconditioner",
                   "recompute_preconditioner_frequency",
                   "reuse_preconditioner",
                   "reuse_linear_system",
                   "ensure_reproducible",
                   "simple_hypre_matrix_assemble",
                   "dump_hypre_matrix_stats",
                   "write_matrix_files",
                   "write_preassembly_matrix_files"});
    solver.ignore(solver.keys_starting_with("bamg_"));
  }
  return solvers;
}

void read_systems(DeckNode equations, Settings& settings) {
  settings.outer_iterations = static_cast<int>(equations.integer(
      "max_iterations", required, "The most outer iterations in a step.", iteration_counts));
  const Index correctors = equations.integer(
      "num_overset_correctors", 1, "Solves, each with an overset exchange.", iteration_counts);
  const bool is_decoupled =
      equations.flag("decoupled_overset_solve", false,
                     "Must be yes on overset meshes: each grid is solved alone.");
  equations.ignore({"name"});

  DeckNode list = equations["systems"];
  std::multimap<Index, System> in_order;
  for (const auto& [name, kind] : {std::pair{"LowMachEOM", System::Kind::flow},
                                   {"Enthalpy", System::Kind::enthalpy},
                                   {"TurbKineticEnergy", System::Kind::turbulent_ke},
                                   {"ShearStressTransport", System::Kind::sst},
                                   {"WallDistance", System::Kind::wall_distance}}) {
    DeckNode node = list.optional(name);
    if (!node.is_wanted()) continue;
    const auto count = [&](const char* key, Index fallback, const char* help) {
      return static_cast<int>(node.integer(key, fallback, help, iteration_counts));
    };
    System system{kind, count("max_iterations", 1, "Its iterations within an outer one."),
                  node.real("convergence_tolerance", required,
                            "A step ends early once every residual has fallen by this factor.",
                            {.least = 0})};
    system.correctors = count("num_overset_correctors", correctors, "As for all systems.");
    bool decoupled = node.flag("decoupled_overset_solve", is_decoupled, "As for all systems.");
    if (kind == System::Kind::flow) {
      system.pressure_correctors =
          count("num_pressure_correctors", system.correctors, "For pressure alone.");
      system.correctors =
          count("num_momentum_correctors", system.correctors, "For momentum alone.");
      const bool for_pressure =
          node.flag("decoupled_pressure_solve", decoupled, "For pressure alone.");
      decoupled =
          node.flag("decoupled_momentum_solve", decoupled, "For momentum alone.") && for_pressure;
    }
    if (kind == System::Kind::enthalpy) {
      for (const auto& [key, bound] :
           {std::pair{"minimum_temperature", &settings.fluid.least_temperature},
            {"maximum_temperature", &settings.fluid.most_temperature}}) {
        *bound = node.real(key, *bound, "The temperature is clipped here.");
      }
      if (settings.fluid.least_temperature > settings.fluid.most_temperature)
        node.complain(
            node.has("minimum_temperature") ? "minimum_temperature" : "maximum_temperature",
            "minimum_temperature is above maximum_temperature", "Give both, the lower first.");
      node.ignore({"output_clipping_diagnostic"});
    }
    if (kind == System::Kind::wall_distance)
      node.ignore({"update_frequency", "force_init_on_restart"});
    node.ignore({"name"});
    if (settings.overset.grids.empty()) {
      system.correctors = system.pressure_correctors = 1;
    } else if (!decoupled) {
      equations.complain("decoupled_overset_solve", "keel does not have coupled overset solves",
                         "Set decoupled_overset_solve to yes in equation_systems.");
    }
    in_order.emplace(node.position(), system);
  }
  for (const auto& [position, system] : in_order) settings.systems.push_back(system);
  list.lacks("VolumeOfFluid", "volume of fluid");
  list.lacks("HeatConduction", "heat conduction in solids");
  list.lacks("ChienKEpsilon", "the k-epsilon model");
  list.lacks("WilcoxKOmega", "Wilcox's k-omega model");
  if (!settings.has(System::Kind::flow) && equations.exists()) {
    list.complain("LowMachEOM", "the systems lack LowMachEOM",
                  "Add it; keel always solves for the flow.");
  }
}

void read_solver_choices(DeckNode choices, const std::map<std::string, LinearSolver>& solvers,
                         Settings& settings) {
  for (int unknown = 0; unknown < unknown_count; ++unknown) {
    const char* const key = unknown_names[unknown];
    const bool is_solved =
        unknown != wall_distance && settings.solves(static_cast<Unknown>(unknown));
    settings.tolerances[unknown] = 1;
    const std::string name =
        choices.needed_if(is_solved).text(key, required, "A linear solver's name.");
    if (const auto found = solvers.find(name); found != solvers.end()) {
      settings.tolerances[unknown] = found->second.tolerance;
      if (unknown == velocity) settings.is_segregated = found->second.is_segregated;
    } else if (is_solved && choices.has(key)) {
      choices.complain(key, fmt::format("there is no linear solver \"{}\"", name),
                       "Give a name from linear_solvers.");
    }
  }
  choices.ignore({"dpdx", "dtdx", "dhdx", "dkdx", "duidx", "temperature", "gamma_transition",
                  "time_averaged_model_split", "total_dissipation_rate", "volume_of_fluid"});
}

void read_fluid(DeckNode material, Settings& settings) {
  settings.fluid_blocks = material.targets("target_name", "The blocks that hold fluid.");
  material.pass_over("reference_quantities");
  DeckNode constants = material.optional("constant_specification");
  constants.ignore({"universal_gas_constant", "reference_pressure"});
  Fluid& fluid = settings.fluid;
  fluid.zero_enthalpy_temperature =
      constants.real("reference_temperature", 300, "The temperature at which enthalpy is zero.");

  const Choices properties{{"density", "viscosity", "specific_heat"}, {"thermal_conductivity"}};
  Array<double*, 3> values{&fluid.density, &fluid.viscosity, &fluid.specific_heat};
  for (DeckNode item : material.items("specifications")) {
    const int property = item.choice<int>(
        "name", required, "The viscosity is dynamic, and laminar_prandtl sets the conductivity.",
        properties);
    item.choice<int>(
        "type", required, "How it varies.",
        {{"constant"},
         {"ideal_gas", "ideal_gas_t", "ideal_gas_t_p", "ideal_gas_yk", "polynomial", "generic",
          "geometric", "mixture_fraction", "hdf5table", "volume_of_fluid"}});
    if (!item.sound({"name"})) {
      item.ignore_all();
      continue;
    }
    if (!item.sound({"type"})) {
      item.ignore_all();
    } else if (values[property] == nullptr) {
      item.complain("name", "this property is given twice", "Give it once.");
      item.ignore_all();
    } else {
      *values[property] = item.real("value", required, "Its value.",
                                    property == 1 ? Range{.least = 0} : Range::above(0));
    }
    values[property] = nullptr;
  }
  for (int property = 0; property < (settings.solves(enthalpy) ? 3 : 2); ++property) {
    if (values[property] == nullptr || !material.exists()) continue;
    material.complain(properties.words[property], "the fluid has no " + properties.words[property],
                      "Add it to the specifications of material_properties.");
  }
}

void read_initial_conditions(const DeckNode& realm, Settings& settings) {
  for (DeckNode item : realm.items("initial_conditions")) {
    item.ignore({"constant", "user_function"});
    item.lacks("string_function", "formulas for initial conditions");
    item.lacks("function", "formulas for initial conditions");
    InitialCondition condition{item.targets("target_name", "The blocks that it sets.")};
    DeckNode values = item.optional("value");
    for (const Unknown unknown : {velocity, pressure, enthalpy, turbulent_ke, dissipation_rate}) {
      const std::string field = given_name(unknown);
      const char* const help = "A constant value.";
      const Vec3 value =
          unknown == velocity
              ? values.vector(field, Vec3{}, help)
              : Vec3{values.real(field, 0, help, unknown == pressure ? Range{} : Range{0})};
      if (values.has(field)) condition.values[unknown] = UserFunction::constant(value);
      if (const auto function = item.function(field)) condition.values[unknown] = *function;
    }
    settings.initial_conditions.push_back(condition);
  }
}

void read_time(DeckNode integrator, const DeckNode& realm, TimeSettings& time) {
  constexpr Index never = Index{1} << 52;
  integrator.ignore({"name", "realms"});
  time.start = integrator.real("start_time", 0,
                               "The time at the start, unless fields come from the mesh file.");
  time.first_step =
      integrator.integer("time_step_count", 0, "The number of the step before the first.", {0});
  time.dt =
      integrator.real("time_step", 1, "The step, or the first one if it adapts.", Range::above(0));
  time.last_step = integrator.integer("termination_step_count", never, "The last step.", {0});
  time.end =
      integrator.real("termination_time", infinity, "The run ends with the step that reaches it.");
  if (time.last_step == never) time.last_step = std::numeric_limits<Index>::max();
  if (!integrator.has("termination_step_count") && !integrator.has("termination_time")) {
    integrator.complain(
        "termination_step_count", "the run has no end",
        fmt::format("Give {} or termination_time.", integrator.spelling("termination_step_count")));
  }
  time.is_adaptive =
      integrator.choice<int>("time_stepping_type", "fixed", "Whether the step adapts.",
                             {{"fixed", "adaptive", "automatic"}}) > 0;
  time.is_second_order =
      integrator.flag("second_order_accuracy", false, "BDF2, or else backward Euler.");
  integrator.ignore({"second_order_time_accuracy"});
  if (integrator.has("nonlinear_iterations") &&
      integrator.integer("nonlinear_iterations", 1, "") != 1) {
    integrator.complain("nonlinear_iterations", "keel does not have iterations over realms",
                        "Raise max_iterations in equation_systems instead.");
  }
  DeckNode control = realm.optional("time_step_control");
  time.courant =
      control.real("target_courant", 1, "What an adaptive step aims at.", Range::above(0));
  time.change_factor = control.real("time_step_change_factor", 1.25,
                                    "The most that it changes at once.", {.least = 1});
}

void refuse_other_models(DeckNode& root, DeckNode& realm) {
  root["realms"].lacks("1", "several realms");
  for (int n = 2; root["realms"][std::to_string(n)].exists(); ++n)
    root["realms"].pass_over(std::to_string(n));
  root.lacks("transfers", "transfers between realms");
  realm.lacks("actuator", "actuator lines and disks");
  realm.lacks("openfast_fsi", "coupling to OpenFAST");
  realm.lacks("field_registration", "realms for input and output");
  realm.lacks("sideset_writers", "output on side sets");
  realm.lacks("polynomial_order", "elements of higher order");
  realm.insist("matrix_free", false, "the matrix-free element scheme");
  realm.choice<int>(
      "type", "multi_physics", "The kind of realm.",
      {{"multi_physics"}, {"initialization", "input_output", "external_field_provider"}});
  if (!realm.flag("use_edges", false, "Must be yes.") && realm.exists()) {
    realm.complain("use_edges", "keel does not have the element-based scheme",
                   "Set use_edges to yes.");
  }
}

}  // namespace

std::vector<Unknown> unknowns_of(System::Kind kind) {
  if (kind == System::Kind::flow) return {velocity, pressure};
  if (kind == System::Kind::sst) return {turbulent_ke, dissipation_rate};
  if (kind == System::Kind::wall_distance) return {};
  return {kind == System::Kind::enthalpy ? enthalpy : turbulent_ke};
}

bool Settings::has(System::Kind kind) const {
  return std::any_of(systems.begin(), systems.end(),
                     [&](const System& s) { return s.kind == kind; });
}

bool Settings::solves(Unknown unknown) const {
  if (unknown == enthalpy) return has(System::Kind::enthalpy);
  if (unknown == turbulent_ke) return has(System::Kind::turbulent_ke) || has(System::Kind::sst);
  if (unknown == dissipation_rate) return has(System::Kind::sst);
  return unknown != wall_distance || has(System::Kind::wall_distance) || has(System::Kind::sst);
}

Deck parse_deck(std::string_view text, const std::string& file,
                const std::vector<std::string>& overrides) {
  return parse_yaml_deck(text, file, overrides, {".source_terms"});
}

Settings read_settings(Keys& keys) {
  Settings settings;
  DeckNode root(keys, "");
  // The last two are for the programs that prepare a mesh, which share the deck.
  for (const char* key : {"Simulations", "hypre_config", "nalu_abl_mesh", "nalu_preprocess"}) {
    root.pass_over(key);
  }
  const std::map<std::string, LinearSolver> solvers = read_linear_solvers(root);
  DeckNode realm = root["realms"]["0"];
  if (!realm.exists()) {
    root.complain("realms", "the deck has no realm",
                  "Add one under realms, as a list item after a dash.");
  }
  settings.mesh =
      realm.text("mesh", required, "An Exodus II file, or a recipe after `generated:`.");
  settings.mesh_place = realm.place_of("mesh");
  refuse_other_models(root, realm);
  realm.text("name", "", "A label.");
  realm.ignore({"automatic_decomposition_type", "check_for_missing_bcs", "check_jacobians",
                "activate_aura", "activate_memory_diagnostic", "provide_entity_count",
                "rebalance_mesh", "stk_rebalance_method", "balance_nodes",
                "support_inconsistent_multi_state_restart"});

  read_motion(realm, settings);
  read_systems(realm["equation_systems"], settings);
  read_solver_choices(realm["equation_systems"]["solver_system_specification"], solvers, settings);
  read_fluid(realm["material_properties"], settings);
  read_initial_conditions(realm, settings);
  read_boundary_layer(realm, settings);
  read_boundaries(realm, settings);
  read_options(realm, settings);
  read_outputs(realm, settings);
  read_time(root["Time_Integrators"]["StandardTimeIntegrator"], realm, settings.time);
  for (const char* key : {"equation_systems", "material_properties"}) {
    if (realm.exists() && !realm[key].exists()) {
      realm.complain(key, fmt::format("the realm lacks {}", key), "Add it, as in examples/wind.");
    }
  }
  return settings;
}

}  // namespace keel::wind
