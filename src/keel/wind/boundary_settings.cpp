// Boundary conditions, overset grids, mesh motion, and the models of the atmosphere.
#include <fmt/format.h>

#include <algorithm>

#include "keel/wind/deck_node.hpp"

namespace keel::wind {
namespace {

/// The values on an inflow, an open boundary or a wall.
void read_values(DeckNode data, const Settings& settings, Condition& condition) {
  const bool is_wall = condition.kind == Condition::Kind::wall;
  const char* const help = "Of the fluid that comes in.";
  const Vec3 constant = data.vector("velocity", Vec3{},
                                    is_wall ? "Of a wall that `mesh_motion` does not move." : help);
  condition.velocity =
      data.function("velocity", is_wall).value_or(UserFunction::constant(constant));
  data.function("temperature");
  for (const Unknown unknown : {enthalpy, turbulent_ke, dissipation_rate}) {
    const std::string key = given_name(unknown);
    const double value =
        data.real(key, 0,
                  is_wall ? "The value at the wall."
                          : "Of the fluid that comes in; required if it is solved for.",
                  {.least = 0});
    condition.scalars[unknown] = unknown == enthalpy ? settings.fluid.enthalpy_at(value) : value;
    condition.fixes_scalar[unknown] = condition.kind != Condition::Kind::open && data.has(key);
    if (!is_wall && settings.solves(unknown) && !data.has(key)) {
      data.complain(key, fmt::format("the deck lacks the key \"{}\"", data.spelling(key)),
                    "Give the value of the fluid that comes in.");
    }
  }
}

void read_wall_model(DeckNode node, Settings& settings) {
  const Range positive = Range::above(0);
  const WallModel model{
      .roughness = node.real("roughness_height", 0.001, "z0.", positive),
      .kappa = node.real("kappa", 0.41, "Von Karman's constant.", positive),
      .reference_temperature =
          node.real("reference_temperature", 301, "For the Obukhov length.", positive),
      .beta = node.real("beta_m", 5, "For stable air.", positive),
      .gamma = node.real("gamma_m", 16, "For unstable air.", positive),
      .fluctuations = node.choice<WallModel::Fluctuations>("fluctuation_model", "Schumann",
                                                           "How the stress varies about its mean.",
                                                           {{"none", "Schumann", "Moeng"}}),
      .uses_plane_means = node.choice<int>("monin_obukhov_averaging_type", "planar",
                                           "Whether the law takes plane means or local values.",
                                           {{"none", "planar"}, {"lagrangian"}}) == 1,
      .measures_from_surface = node.choice<int>("fluctuating_temperature_ref", "surface",
                                                "What temperature differences start from.",
                                                {{"surface", "reference"}}) == 0};
  node.ignore({"beta_h", "gamma_h", "gravity_vector_component"});
  BoundaryLayerSettings& layer = settings.boundary_layer;
  layer.surface_heating = {{{0, 0, model.reference_temperature, 1}}};
  if (node.is_wanted("surface_heating_table")) {
    layer.surface_heating = node.table("surface_heating_table", 3,
                                       "Each row has a time, a flux in K m/s, a temperature, and 1 "
                                       "to use the flux or 2 the temperature.");
  }
  if (layer.wall_model) {
    node.complain("", "keel has one abl_wall_function for a mesh",
                  "List all the ground's side sets in one target_name.");
  } else if (model.uses_plane_means && !layer.has_statistics) {
    node.complain("", "planar averaging needs boundary_layer_statistics",
                  "Add that to the realm, or set monin_obukhov_averaging_type to none.");
  }
  layer.wall_model = model;
}

void read_wall(DeckNode data, Settings& settings, Condition& condition) {
  condition.kind = Condition::Kind::wall;
  read_values(data, settings, condition);
  condition.heat_flux = data.real("heat_flux", 0, "Into the fluid, per area.");
  if (condition.heat_flux != 0 && condition.fixes_scalar[enthalpy])
    data.complain("heat_flux", "this wall has both a temperature and a heat flux",
                  "Give one of them.");
  data.pass_over("user_function_string_parameters");
  data.ignore({"adiabatic"});
  data.insist("use_wall_function", false, "the wall function for smooth walls");
  data.insist("RANS_abl_bc", false, "SST for the atmosphere");
  data.lacks("no_slip", "the wall model without slip");
  condition.fixes_scalar[turbulent_ke] = condition.fixes_scalar[dissipation_rate] = true;
  DeckNode model = data.optional("abl_wall_function");
  if (!model.is_wanted()) return;
  read_wall_model(model, settings);
  condition.kind = Condition::Kind::modelled_wall;
  condition.fixes_scalar[enthalpy] = false;
  if (settings.solves(dissipation_rate)) {
    model.complain("", "keel does not have SST with abl_wall_function", "Use ksgs or smagorinsky.");
  }
}

void read_symmetry(DeckNode data, Condition& condition) {
  condition.kind = Condition::Kind::symmetry;
  condition.temperature_gradient =
      data.real("normal_temperature_gradient", 0, "Along the normal into the fluid.");
  data.choice<int>(
      "symmetry_type", "generalized_weak", "How it is imposed.",
      {{"generalized_weak"}, {"x_direction_strong", "y_direction_strong", "z_direction_strong"}});
  data.insist("potential_flow_bc", false, "the potential-flow top");
  data.ignore({"grid_dimensions", "horizontal_bcs", "z_sample"});
}

void read_overset(DeckNode item, OversetSettings& overset) {
  item.choice<int>("overset_connectivity_type", "tioga", "keel follows TIOGA's rules.",
                   {{"tioga"}, {"stk"}});
  DeckNode data = item["overset_user_data"];
  data.ignore({"mesh_tag_offset", "tioga_populate_inactive_part"});
  DeckNode options = data["tioga_options"];
  overset.fringe_layers = static_cast<int>(
      options.integer("num_fringe", 1, "The layers of fringe nodes around a hole.", {1, 20}));
  overset.excluded_layers = static_cast<int>(
      options.integer("num_exclude", 3,
                      "The layers within a grid's outer fringe that take over no nodes.", {0, 20}));
  options.ignore({"symmetry_direction", "set_resolutions", "reduce_fringe",
                  "cell_resolution_multiplier", "node_resolution_multiplier"});
  for (DeckNode group : data.items("mesh_group")) {
    overset.grids.push_back(
        {group.text("overset_name", "", "For messages."),
         group.targets("mesh_parts", "The blocks of one grid."),
         group.targets("wall_parts", "The walls that cut holes in other grids.", false),
         group.targets("ovset_parts", "Its boundary within other grids.", false)});
  }
  constexpr std::size_t most_grids = 1000;
  if (overset.grids.size() < 2 || overset.grids.size() > most_grids) {
    data.complain("mesh_group",
                  fmt::format("the overset condition has {} grids", overset.grids.size()),
                  fmt::format("List from 2 to {} in overset_user_data.mesh_group.", most_grids));
  }
}

Movement read_movement(DeckNode node, bool is_once) {
  using Kind = Movement::Kind;
  Choices kinds{{"rotation", "translation", "oscillation", "scaling"},
                {"deforming_interior", "waves", "turbine_surrogate"}};
  Movement m{node.choice<Kind>("type", required, "Only mesh_transformation can scale.", kinds)};
  if (!node.sound({"type"})) return node.ignore_all(), m;
  if (m.kind == (is_once ? Kind::oscillation : Kind::scaling)) {
    node.complain(
        "type",
        is_once ? "a transformation cannot oscillate" : "keel does not have deforming meshes",
        is_once ? "Move it to mesh_motion." : "Move the scaling to mesh_transformation.");
  }
  const Vec3 axis = node.direction("axis", {0, 0, 1}, "Of a rotation, which is right-handed.");
  m.direction = axis;
  m.centre = node.vector("centroid", Vec3{}, "The fixed point of a rotation or scaling.");
  m.angle = node.real("angle", 0, "A fixed rotation, in degrees.") * radians_per_degree;
  m.displacement = node.vector("displacement", Vec3{}, "A fixed translation.");
  node.insist("compute_centroid", false, "computed centroids");
  if (is_once) {
    m.factors = node.vector("factor", Vec3{1, 1, 1}, "A scaling.");
    if (m.factors.z == 0) m.factors.z = 1;
    return m;
  }
  m.start_time = node.real("start_time", 0, "When it begins.");
  m.end_time = node.real("end_time", infinity, "When it ends.");
  m.omega = node.real("omega", 0, "A rotation, in radians per second.");
  if (node.has("angle")) m.omega = 0;
  m.velocity = node.vector("velocity", Vec3{}, "A translation.");
  if (node.has("velocity")) m.displacement = {};
  const Vec3 line = node.direction("direction", {0, 0, 1}, "Of an oscillation.");
  if (m.kind == Kind::oscillation) m.direction = line;
  Section wave = node.needed_if(m.kind == Kind::oscillation);
  m.amplitudes = {wave.real("amplitude", required, "Of an oscillation."),
                  wave.real("amplitude_bichromatic", 0, "Of a second one.")};
  m.periods = {wave.real("period", required, "Of an oscillation.", Range::above(0)),
               wave.real("period_bichromatic", 1, "Of a second one.", Range::above(0))};
  return m;
}

std::vector<Body> read_bodies(const DeckNode& realm, const std::string& key, bool is_once) {
  std::vector<Body> bodies;
  for (DeckNode item : realm.items(key)) {
    item.ignore({"name", "frame"});
    item.insist("compute_centroid", false, "computed centroids");
    Body& body =
        bodies.emplace_back(Body{item.targets("mesh_parts", "The blocks that move as one.")});
    for (const DeckNode& node : item.items("motion"))
      body.movements.push_back(read_movement(node, is_once));
  }
  return bodies;
}

std::optional<Forcing> read_forcing(DeckNode node, const std::vector<std::string>& tables,
                                    bool has_statistics) {
  if (!node.is_wanted()) return std::nullopt;
  Forcing forcing{
      .is_computed =
          node.choice<int>("type", "computed", "Whether the tables are targets or sources.",
                           {{"computed", "user_defined"}}) == 0,
      .relaxation =
          node.real("relaxation_factor", 1, "The share of the miss made up in a step.", {0, 2}),
      .heights = node.reals("heights", required, "Where the tables apply.", {1, 10'000})};
  node.ignore({"target_part_format"});
  if (std::adjacent_find(forcing.heights.begin(), forcing.heights.end(), std::greater_equal()) !=
      forcing.heights.end()) {
    node.complain("heights", "the heights do not rise", "Put them in order.");
  }
  for (const std::string& key : tables) {
    forcing.tables.push_back(
        node.table(key, forcing.heights.size(), "A time, then a value for each height."));
  }
  if (forcing.is_computed && !has_statistics) {
    node.complain("type", "computed forcing needs boundary_layer_statistics",
                  "Add that to the realm.");
  }
  return forcing;
}

}  // namespace

void read_motion(const DeckNode& realm, Settings& settings) {
  settings.transformations = read_bodies(realm, "mesh_transformation", true);
  settings.bodies = read_bodies(realm, "mesh_motion", false);
  for (const DeckNode& item : realm.items("boundary_conditions")) {
    if (item.is_wanted("overset_boundary_condition")) read_overset(item, settings.overset);
  }
}

void read_boundaries(const DeckNode& realm, Settings& settings) {
  settings.boundaries_place = realm["boundary_conditions"].place_of("");
  for (DeckNode item : realm.items("boundary_conditions")) {
    int kinds = 0;
    const auto is = [&](const std::string& kind) {
      const std::string key = kind + "_boundary_condition";
      item.text(key, "", "A label, which also gives the kind of condition.");
      kinds += item.has(key);
      return item.is_wanted(key);
    };
    if (item.has("non_conformal_boundary_condition")) {
      item.lacks("non_conformal_boundary_condition", "sliding meshes");
      item.ignore_all();
      continue;
    }
    const bool is_overset = is("overset") && kinds > 0;
    Boundary boundary{item.targets("target_name", "Its side sets.", !is_overset)};
    Condition& condition = boundary.condition;
    if (is("inflow")) {
      DeckNode data = item["inflow_user_data"];
      condition.kind = Condition::Kind::inflow;
      read_values(data, settings, condition);
      data.ignore({"pressure"});
      data.insist("external_data", false, "inflow from another realm");
    }
    if (is("open")) {
      DeckNode data = item["open_user_data"];
      condition.kind = Condition::Kind::open;
      read_values(data, settings, condition);
      condition.pressure = data.real("pressure", 0, "The pressure outside.");
      data.choice<int>("entrainment_method", "computed", "How fluid comes in.",
                       {{"computed"}, {"specified"}});
      data.insist("total_pressure", false, "total pressure on open boundaries");
      data.ignore({"use_total_pressure"});
    }
    if (is("wall")) read_wall(item["wall_user_data"], settings, condition);
    if (is("symmetry")) read_symmetry(item["symmetry_user_data"], condition);
    if (is("abltop")) read_symmetry(item["abltop_user_data"], condition);
    if (item.has("abltop_boundary_condition")) item.pass_over("symmetry_user_data");
    if (is("periodic")) {
      DeckNode data = item["periodic_user_data"];
      data.ignore({"search_method"});
      settings.periodic.push_back(
          {boundary.side_sets,
           data.real("search_tolerance", 1e-8, "How far a node may be from its image.",
                     Range::above(0))});
      if (boundary.side_sets.names.size() != 2) {
        item.complain("target_name", "a periodic condition needs two side sets",
                      "Give them as [a, b].");
      }
    }
    if (kinds != 1) {
      item.complain(
          "", fmt::format("this item is {} kinds of boundary condition", kinds),
          "Start each with a dash and one of inflow, open, wall, symmetry, abltop, periodic or "
          "overset, followed by _boundary_condition.");
    }
    if (condition.kind != Condition::Kind::none) settings.boundaries.push_back(boundary);
  }
}

void read_boundary_layer(const DeckNode& realm, Settings& settings) {
  BoundaryLayerSettings& layer = settings.boundary_layer;
  DeckNode statistics = realm.optional("boundary_layer_statistics");
  layer.has_statistics = statistics.exists();
  statistics.ignore({"target_name", "height_multiplier"});
  layer.statistics_file =
      statistics.text("stats_output_file", "abl_statistics.nc", "The netCDF file.");
  layer.history_interval =
      statistics.integer("time_hist_output_frequency", 10, "Steps between its records.", {1});
  layer.text_interval =
      statistics.integer("output_frequency", 10, "Steps between the text files.", {1});
  layer.filter_time =
      statistics.real("time_filter_interval", 3600,
                      "Running means turn exponential after this time.", Range::above(0));
  layer.has_temperature_statistics =
      statistics.flag("compute_temperature_statistics", true, "With the Enthalpy system.") &&
      settings.solves(enthalpy);
  statistics.integer("wall_normal_direction", 3, "Heights are along z.", {3, 3});

  DeckNode forcing = realm.optional("abl_forcing");
  layer.source_file_pattern = forcing.text("output_format", "abl_%s_sources.dat",
                                           "Text files; Ux, Uy, Uz or T replaces %s.");
  if (layer.source_file_pattern.find("%s") == std::string::npos) {
    forcing.complain("output_format", "output_format has no %s",
                     "Put it where the component's name goes.");
  }
  layer.source_interval =
      forcing.integer("output_frequency", 10, "Steps between their lines.", {1});
  forcing.ignore(
      {"search_method", "search_tolerance", "search_expansion_factor", "from_target_part"});
  layer.momentum_forcing =
      read_forcing(forcing.optional("momentum"), {"velocity_x", "velocity_y", "velocity_z"},
                   layer.has_statistics);
  layer.temperature_forcing =
      read_forcing(forcing.optional("temperature"), {"temperature"}, layer.has_statistics);
}

}  // namespace keel::wind
