// solution_options: the schemes, the turbulence model and the sources.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "keel/wind/deck_node.hpp"

namespace keel::wind {
namespace {

/// Calls `read(option, key, scheme)` for the unknowns that an option concerns.
template <class Read>
void read_option(DeckNode option, const std::vector<Unknown>& unknowns, Settings& settings,
                 const Read& read) {
  for (const Unknown unknown : unknowns)
    read(option, unknown_names[unknown], settings.schemes[unknown]);
  for (const char* key : unknown_names) {
    if (option.has(key)) option.ignore({key});
  }
  for (const char* key :
       {"temperature", "mixture_fraction", "gamma_transition", "total_dissipation_rate"}) {
    if (option.has(key)) option.ignore({key});
  }
}

void read_schemes(const DeckNode& options, Settings& settings) {
  const std::vector<Unknown> carried{velocity, enthalpy, turbulent_ke, dissipation_rate};
  const std::vector<Unknown> stepped{velocity, pressure, enthalpy, turbulent_ke, dissipation_rate};
  const std::vector<Unknown> all{velocity,     pressure,         enthalpy,
                                 turbulent_ke, dissipation_rate, wall_distance};
  const auto number = [&](const char* name, double Scheme::* member, const char* help,
                          const Range& range, const std::vector<Unknown>& unknowns) {
    read_option(options[name], unknowns, settings,
                [&](DeckNode& option, const char* key, Scheme& scheme) {
                  scheme.*member = option.real(key, scheme.*member, help, range);
                });
  };
  const auto flag = [&](const char* name, bool Scheme::* member, const char* help,
                        const std::vector<Unknown>& unknowns) {
    read_option(options[name], unknowns, settings,
                [&](DeckNode& option, const char* key, Scheme& scheme) {
                  scheme.*member = option.flag(key, scheme.*member, help);
                });
  };
  const auto second_of = [&](const char* name, bool Scheme::* member, const char* help,
                             const Choices& choices, const std::vector<Unknown>& unknowns) {
    read_option(options[name], unknowns, settings,
                [&](DeckNode& option, const char* key, Scheme& scheme) {
                  scheme.*member = option.choice<int>(key, choices.words[0], help, choices) == 1;
                });
  };
  const Range share{0, 1};
  const Range positive = Range::above(0);
  number("hybrid_factor", &Scheme::hybrid_factor, "Scales the Peclet number; 0 is central.", {0},
         carried);
  number("alpha", &Scheme::alpha, "The share of slopes in the central value.", share, carried);
  number("alpha_upw", &Scheme::alpha_upwind, "The share of the upwind side in its value.", share,
         carried);
  number("upw_factor", &Scheme::upwind_factor, "Scales the slopes; 0 is first order.", share,
         carried);
  flag("limiter", &Scheme::is_limited, "Whether van Leer's limiter acts on the slopes.", carried);
  second_of("peclet_function_form", &Scheme::uses_tanh,
            "How upwinding grows with the Peclet number.", {{"classic", "tanh"}}, carried);
  number("peclet_function_tanh_transition", &Scheme::tanh_transition, "Where it is half.", {},
         carried);
  number("peclet_function_tanh_width", &Scheme::tanh_width, "How fast it grows.", positive,
         carried);
  number("relaxation_factor", &Scheme::relaxation, "Under-relaxation.", {0, 1, true}, stepped);
  flag("noc_correction", &Scheme::corrects_skew, "Whether mass fluxes allow for skew.", {pressure});
  const int of_pressure = options["projected_nodal_gradient"].choice<int>(
      "pressure", "automatic", "`automatic` is `edge` on hexahedra or quadrilaterals alone.",
      {{"automatic", "edge", "element"}});
  settings.names_pressure_gradient = of_pressure > 0;
  settings.schemes[pressure].has_element_gradient = of_pressure == 2;
  second_of("projected_nodal_gradient", &Scheme::has_element_gradient,
            "How faces get their values.", {{"edge", "element"}},
            {velocity, enthalpy, turbulent_ke, dissipation_rate, wall_distance});
  number("laminar_prandtl", &Scheme::laminar_number, "Divides the viscosity.", positive,
         {enthalpy});
  number("turbulent_prandtl", &Scheme::turbulent_number, "Divides the eddy viscosity.", positive,
         {enthalpy});
  number("laminar_schmidt", &Scheme::laminar_number, "Divides the viscosity.", positive,
         {turbulent_ke});
  number("turbulent_schmidt", &Scheme::turbulent_number, "Divides the eddy viscosity.", positive,
         {turbulent_ke});
  read_option(options["consistent_mass_matrix_png"], all, settings,
              [](DeckNode& option, const char* key, Scheme&) {
                option.insist(key, false, "gradients with a consistent mass matrix");
              });
}

void read_turbulence(DeckNode solution, Settings& settings) {
  Turbulence& t = settings.turbulence;
  t.model = solution.choice<TurbulenceModel>(
      "turbulence_model", "laminar",
      "ksgs needs TurbKineticEnergy; sst needs ShearStressTransport.",
      {{"laminar", "ksgs", "smagorinsky", "sst"},
       {"wale", "sst_des", "sst_iddes", "sst_ams", "sst_tams", "sstlr", "ke", "ko"}});
  const bool is_sst = t.model == TurbulenceModel::sst;
  const auto require_system = [&](bool is_needed, System::Kind kind, const char* name) {
    if (is_needed == settings.has(kind)) return;
    solution.complain("turbulence_model",
                      fmt::format("this turbulence model {} the system {}",
                                  is_needed ? "needs" : "does not go with", name),
                      "Change turbulence_model, or the systems of equation_systems.");
  };
  require_system(t.model == TurbulenceModel::ksgs, System::Kind::turbulent_ke, "TurbKineticEnergy");
  require_system(is_sst, System::Kind::sst, "ShearStressTransport");

  if (is_sst) t.production_limit = 10;
  DeckNode constants = solution["options"]["turbulence_model_constants"];
  const auto read = [&](const std::string& key, double& value, const char* help) {
    value = constants.real(key, value, help, Range::above(0));
  };
  read("cmuEps", t.c_mu_epsilon, "ksgs: the eddy viscosity.");
  read("cEps", t.c_epsilon, "ksgs: the dissipation.");
  read("cMu", t.c_mu, "ksgs: k on a modelled wall.");
  read("cmuCs", t.c_smagorinsky, "Smagorinsky's constant.");
  read("tkeProdLimitRatio", t.production_limit, "The most production per dissipation; 10 for SST.");
  read("betaStar", t.beta_star, "SST.");
  read("aOne", t.a1, "SST.");
  read("SDRWallFactor", t.wall_factor, "SST: scales omega on walls.");
  for (const auto& [name, pair] : {std::pair{"sigmaK", &t.sigma_k},
                                   {"sigmaW", &t.sigma_omega},
                                   {"beta", &t.beta},
                                   {"gamma", &t.gamma}}) {
    read(name + std::string("One"), pair->inner, "SST, near walls.");
    read(name + std::string("Two"), pair->outer, "SST, far from walls.");
  }
  read("tke_amb", t.ambient_k, "SST: the k that a source sustains.");
  read("sdr_amb", t.ambient_omega, "SST: the omega that a source sustains.");
  constants.ignore({"kappa"});
}

/// The source terms of one equation.
class SourceNames {
 public:
  SourceNames(DeckNode node, std::string key, const std::vector<std::string>& offer)
      : node_(std::move(node)), key_(std::move(key)) {
    const std::string help =
        offer.empty() ? "None." : fmt::format("Any of {}.", fmt::join(offer, ", "));
    if (!offer.empty() || node_.has(key_)) names_ = node_.list(key_, help);
    for (const std::string& name : names_) {
      if (std::count(offer.begin(), offer.end(), name) > 0) continue;
      node_.complain(key_, fmt::format("keel does not have the source term {} for {}", name, key_),
                     "Remove it. On offer: " + help);
    }
  }

  /// Whether the term is named. Complains if it is, but the deck lacks what it needs.
  bool has(const std::string& name, bool is_possible = true, const std::string& need = "") {
    if (std::count(names_.begin(), names_.end(), name) == 0) return false;
    if (!is_possible)
      node_.complain(key_, fmt::format("{} needs {}", name, need), "Add that, or remove the term.");
    return true;
  }

 private:
  DeckNode node_;
  std::string key_;
  std::vector<std::string> names_;
};

void read_sources(const DeckNode& options, Settings& settings) {
  const DeckNode terms = options["source_terms"];
  SourceNames momentum(terms, "momentum",
                       {"body_force", "buoyancy_boussinesq", "EarthCoriolis", "abl_forcing"});
  SourceNames heat(terms, "enthalpy", {"abl_forcing"});
  SourceNames energy(terms, "turbulent_ke", {"rodi"});
  for (const char* key : {"continuity", "specific_dissipation_rate"}) SourceNames(terms, key, {});

  DeckNode constants = options["user_constants"];
  Forces& forces = settings.forces;
  const Vec3 gravity = constants.vector(
      "gravity", Vec3{}, "The acceleration. It acts only through source_terms and the wall model.");
  const double density =
      constants.real("reference_density", 0, "Buoyancy needs it.", Range::above(0));
  forces.reference_temperature =
      constants.real("reference_temperature", 298, "For buoyancy.", Range::above(0));
  double expansion = constants.real("thermal_expansion_coefficient", infinity,
                                    "By default 1 / reference_temperature.");
  if (std::isinf(expansion)) expansion = 1 / forces.reference_temperature;
  const bool can_float = settings.solves(enthalpy) && constants.has("gravity");
  if (momentum.has("buoyancy_boussinesq", can_float && density > 0,
                   "the Enthalpy system, and gravity and reference_density in user_constants")) {
    forces.buoyancy = -density * expansion * gravity;
  }
  if (energy.has("rodi", can_float && settings.turbulence.model == TurbulenceModel::ksgs,
                 "ksgs, the Enthalpy system, and gravity in user_constants")) {
    forces.stratification = expansion * gravity;
  }
  if (auto& model = settings.boundary_layer.wall_model) model->gravity = length(gravity);

  const Vec3 east = constants.direction("east_vector", {1, 0, 0}, "For the Coriolis force.");
  const Vec3 north = constants.direction("north_vector", {0, 1, 0}, "For the Coriolis force.");
  const double latitude =
      constants.real("latitude", 0, "In degrees.", {-90, 90}) * radians_per_degree;
  const double spin =
      constants.real("earth_angular_velocity", 7.2921159e-5, "In radians per second.");
  if (momentum.has("EarthCoriolis")) {
    forces.earth_spin =
        spin * (std::cos(latitude) * north + std::sin(latitude) * cross(east, north));
  }
  for (const char* key :
       {"boussinesq_time_scale", "reference_height", "reference_velocity", "roughness_height"}) {
    constants.ignore({key});
  }
  constants.insist("length_scale_limiter", false, "SST for the atmosphere");
  constants.insist("rans_below_ks", false, "SST for the atmosphere");

  DeckNode parameters = options["source_term_parameters"];
  const Vec3 force = parameters.vector("momentum", Vec3{}, "body_force, per volume.");
  if (momentum.has("body_force", parameters.has("momentum"), "source_term_parameters"))
    forces.body_force = force;

  BoundaryLayerSettings& layer = settings.boundary_layer;
  if (!momentum.has("abl_forcing", layer.momentum_forcing.has_value(), "abl_forcing.momentum")) {
    layer.momentum_forcing.reset();
  }
  if (!heat.has("abl_forcing", layer.temperature_forcing && settings.solves(enthalpy),
                "abl_forcing.temperature and the Enthalpy system")) {
    layer.temperature_forcing.reset();
  }
}

void read_pin(DeckNode pin, Settings& settings) {
  pin.choice<int>("node_lookup_type", "spatial_location", "How the node is found.",
                  {{"spatial_location"}, {"stk_node_id"}});
  const PressurePin read{pin.targets("search_target_part", "The blocks to look in.", false),
                         pin.vector("location", required, "The nearest node is taken."),
                         pin.real("value", 0, "Its pressure.")};
  pin.ignore({"search_method"});
  if (pin.exists()) settings.pin = read;
}

}  // namespace

void read_options(const DeckNode& realm, Settings& settings) {
  DeckNode solution = realm["solution_options"];
  DeckNode options = solution["options"];
  read_turbulence(solution, settings);
  settings.scales_projection_by_diagonal =
      solution.choice<int>("projected_timescale_type", "default",
                           "The time step, or the inverse diagonal of the momentum matrix.",
                           {{"default", "momentum_diag_inv"}}) == 1;
  settings.symmetry_penalty = solution.real("symmetry_bc_penalty_factor", 0,
                                            "Damps the velocity through symmetry faces.", {0});
  const double time =
      solution.real("input_variables_from_file_restoration_time", infinity,
                    "The record of the mesh file to start from; by default its last.");
  if (std::isfinite(time)) settings.time_in_mesh = time;
  // At constant density, and on edges, these change nothing.
  solution.ignore({"name", "interp_rhou_together_for_mdot", "reduced_sens_cvfem_poisson",
                   "shift_cvfem_mdot", "shift_cvfem_poisson", "use_consolidated_solver_algorithm",
                   "use_consolidated_face_elem_bc_algorithm", "reset_AMS_averages_on_init"});
  solution.insist("transition_model", false, "transition models");
  solution.insist("strelets_upwinding", false, "Strelets's upwinding");
  solution.insist("activate_open_mdot_correction", false, "the correction of open mass fluxes");
  solution.insist("explicitly_zero_open_pressure_gradient", false,
                  "the correction of open mass fluxes");
  solution.insist("use_balanced_buoyancy_force", false, "balanced buoyancy");
  solution.insist("input_variables_interpolate_in_time", false, "interpolation between records");
  options.lacks("non_conformal", "sliding meshes");
  options.lacks("dynamic_body_force_box_parameters", "forces in a box");
  options.lacks("element_source_terms", "the element-based scheme");
  read_pin(solution.optional("fix_pressure_at_node"), settings);
  read_schemes(options, settings);
  read_sources(options, settings);

  DeckNode from_file = options["input_variables_from_file"];
  from_file.ignore({"minimum_distance_to_wall"});
  for (const Unknown unknown : {velocity, pressure, enthalpy, turbulent_ke, dissipation_rate}) {
    const std::string name = from_file.text(given_name(unknown), "",
                                            "The variable of the mesh file that it starts from.");
    if (!name.empty() && settings.solves(unknown)) settings.variables_from_mesh[unknown] = name;
  }
}

}  // namespace keel::wind
