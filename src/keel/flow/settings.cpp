// The keys of the domain, time, physics and method.
#include "keel/flow/settings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "keel/flow/key_readers.hpp"
#include "keel/input/parmparse_deck.hpp"

namespace keel::flow {
namespace {

constexpr Range not_negative{.least = 0};

Domain read_domain(Keys& keys, int dimensions) {
  Domain domain{.dimensions = dimensions};
  const auto cells =
      keys.section("amr").integers("n_cell", required, "The cells of level 0 along each axis.",
                                   Count::first(dimensions), {1, 1 << 24});
  Section geometry = keys.section("geometry");
  const bool has_extent = geometry.has("prob_extent");
  const Real3 lower =
      read_point(geometry, "prob_lo", 0, "The lower corner of the domain.", dimensions);
  const Real3 upper = read_point(geometry.needed_if(!has_extent), "prob_hi", required,
                                 "Its upper corner.", dimensions);
  const Real3 extent =
      read_point(geometry, "prob_extent", 0, "Its size, in place of prob_hi.", dimensions);
  const auto periodic =
      geometry.integers("is_periodic", std::vector<Index>(dimensions), "1 for each periodic axis.",
                        Count::first(dimensions), {0, 1});
  const std::string size_key = has_extent ? "prob_extent" : "prob_hi";
  if (has_extent && geometry.has("prob_hi")) {
    geometry.complain(size_key, "the deck has both geometry.prob_hi and geometry.prob_extent",
                      "Remove one.");
  }
  for (int d = 0; d < dimensions; ++d) {
    domain.cells[d] = static_cast<int>(cells[d]);
    domain.lower[d] = lower[d];
    domain.upper[d] = has_extent ? lower[d] + extent[d] : upper[d];
    domain.is_periodic[d] = periodic[d] != 0;
    if (geometry.sound({"prob_lo"}) &&
        (domain.spacing(d) <= 0 || !std::isnormal(domain.spacing(d)))) {
      geometry.complain(size_key,
                        fmt::format("the domain runs from {} to {} along {}", domain.lower[d],
                                    domain.upper[d], "xyz"[d]),
                        "Make its upper end the larger.");
    }
  }
  if (geometry.integer("coord_sys", 0, "0 for Cartesian coordinates, the only kind.") != 0) {
    geometry.complain("coord_sys", "keel does not have r-z or spherical coordinates",
                      "Run the problem in 3D, with geometry.coord_sys = 0.");
  }
  return domain;
}

TimeSettings read_time(Keys& keys) {
  Section top = keys.section("");
  Section ns = keys.section("ns");
  TimeSettings time{
      .max_step = top.integer("max_step", -1, "The last step of level 0; none if negative."),
      .stop_time = top.real("stop_time", -1, "The time at which the run ends; none if negative."),
      .num_steps = top.integer("num_steps", -1, "The most steps of this run or restart."),
      .stop_interval = top.real("stop_interval", 0,
                                "The time that this run or restart covers, in place of stop_time."),
      .start_time = top.real("strt_time", 0, "The time at the start.", not_negative),
      .cfl = ns.real("cfl", required, "The Courant number: at most 1, and about 0.5 with a body.",
                     Range::above(0)),
      .init_shrink = ns.real("init_shrink", 1, "A factor on the first step.", Range::above(0)),
      .change_max = ns.real("change_max", 1.1, "The most that a step may grow by.", {.least = 1}),
      .fixed_dt =
          ns.real("fixed_dt", -1, "The step, if above 0. The Courant limit still shortens it."),
      .init_dt = ns.real("init_dt", -1,
                         "The step while the fluid is at rest, and the most for the first."),
      .dt_cutoff = ns.real("dt_cutoff", 0, "The run ends when the step falls below this.")};
  const bool stops_when_steady =
      ns.flag("stop_when_steady", false, "Ends the run once the flow is steady.");
  const double tolerance =
      ns.real("steady_tol", 1e-10, "The largest change of speed in a steady step.", not_negative);
  if (stops_when_steady) time.steady_tolerance = tolerance;
  if (time.max_step < 0 && time.stop_time < 0 && time.num_steps <= 0 && time.stop_interval <= 0 &&
      top.sound({"max_step", "stop_time"})) {
    top.complain("max_step", "nothing ends the run", "Set max_step or stop_time to 0 or more.");
  }
  return time;
}

Physics read_physics(Section ns) {
  Physics physics{
      .viscosity = ns.real("vel_visc_coef", required, "The dynamic viscosity.", not_negative),
      .gravity = ns.real("gravity", 0,
                         "The acceleration along the last axis; -9.8 points down. As in IAMR, up "
                         "to 1e-4 counts as 0.")};
  if (parse_number(ns.surplus("gravity").value_or(""))) {
    ns.complain("gravity", "ns.gravity is one number, and not a vector",
                "Give only its part along the last axis.");
  }
  if (std::abs(physics.gravity) <= 1e-4) physics.gravity = 0;
  const bool has_second = ns.flag("do_trac2", false, "Adds a second tracer.");
  const std::vector<double> diffusivities =
      ns.reals("scal_diff_coefs", required, "The diffusivity of each tracer.",
               Count::first(has_second ? 2 : 1), not_negative);
  const std::array is_conservative{
      ns.flag("do_cons_trac", false, "The tracer is an amount per volume, and conserved."),
      ns.flag("do_cons_trac2", false, "The same for the second tracer.")};
  for (std::size_t n = 0; n < diffusivities.size(); ++n)
    physics.tracers.push_back({diffusivities[n], is_conservative[n]});

  physics.has_temperature =
      ns.flag("do_temp", false, "Adds a temperature, whose conduction expands the fluid.");
  const double conductivity =
      ns.needed_if(physics.has_temperature)
          .real("temp_cond_coef", required,
                "The conductivity over the specific heat, with do_temp.", not_negative);
  if (physics.has_temperature) physics.conductivity = conductivity;

  const bool has_les = ns.flag("do_LES", false, "Adds an eddy viscosity.");
  const int model =
      ns.choice<int>("LES_model", "Smagorinsky", "Its model.", {{"Smagorinsky", "Sigma"}});
  const std::array constants{
      ns.real("smago_Cs_cst", 0.18, "Smagorinsky's constant.", not_negative),
      ns.real("sigma_Cs_cst", 1.5, "The Sigma model's constant.", not_negative)};
  if (has_les) {
    physics.les_model = model == 0 ? LesModel::smagorinsky : LesModel::sigma;
    physics.les_constant = constants[model];
  }
  return physics;
}

Method read_method(Keys& keys) {
  Section ns = keys.section("ns");
  constexpr Range iterations{0, 1000};
  const bool projects = ns.flag(
      "do_init_proj", true, "Projects the initial velocity, and finds the hydrostatic pressure.");
  const auto projections =
      static_cast<int>(ns.integer("init_vel_iter", 1, "How often it is projected.", iterations));
  return {
      .advection = ns.choice<AdvectionScheme>("advection_scheme", "Godunov_PLM",
                                              "Linear or parabolic reconstruction.",
                                              {{"Godunov_PLM", "Godunov_PPM"}, {"BDS", "MOL"}}),
      .redistribution = ns.choice<Redistribution>("redistribution_type", "StateRedist",
                                                  "How small cut cells are kept stable.",
                                                  {{"StateRedist", "FluxRedist", "NoRedist"}}),
      .advects_momentum = ns.flag("do_mom_diff", false, "Advects momentum instead of velocity."),
      .has_forces_in_transverse = keys.section("godunov").flag(
          "use_forces_in_trans", false, "Adds the forces before the transverse terms."),
      .theta = ns.real("be_cn_theta", 0.5, "From Crank-Nicolson at 0.5 to backward Euler at 1.",
                       {0.5, 1}),
      .clips_density = ns.flag("do_denminmax", false,
                               "Keeps the new density within the range of its old neighbours."),
      .clips_scalars = ns.flag("do_scalminmax", false, "The same for the other scalars."),
      .initial_projections = projects ? projections : 0,
      .has_initial_pressure = projects,
      .initial_iterations = static_cast<int>(
          ns.integer("init_iter", 2, "The trial steps that find the first pressure.", iterations))};
}

Tolerances read_tolerances(Keys& keys) {
  const auto read = [&](const std::string& block, const std::string& stem, const std::string& solve,
                        const Tolerance& fallback) {
    Section section = keys.section(block);
    return Tolerance{section.real(stem + "_tol", fallback.relative,
                                  "The relative tolerance of " + solve + ".", {0, 1}),
                     section.real(stem + "_abs_tol", fallback.absolute, "Its absolute tolerance.",
                                  not_negative)};
  };
  const Tolerances defaults;
  return {read("nodal_proj", "proj", "the pressure's solve", defaults.nodal),
          read("mac_proj", "mac", "the face velocities' projection", defaults.mac),
          read("ns", "visc", "implicit diffusion", defaults.viscous)};
}

void refuse_lacking_features(Keys& keys) {
  Section ns = keys.section("ns");
  ns.refuse("use_godunov", "ns.use_godunov, which ns.advection_scheme replaced");
  ns.refuse("velocity_plotfile", "a start from a plotfile's velocity");
  for (const char* key :
       {"do_temp_ref", "do_density_ref", "do_tracer_ref", "do_tracer2_ref", "do_vorticity_ref"}) {
    ns.refuse(key, "the old refinement switches, which amr.refinement_indicators replaced");
  }
  if (ns.flag("do_init_vort_proj", false, "Must be off.")) {
    ns.complain("do_init_vort_proj", "keel does not have a start from a vorticity field",
                "Give the velocity by prob.x_velocity_function and its kin.");
  }
  if (!ns.flag("do_mac_proj", true, "Must be on.")) {
    ns.complain("do_mac_proj", "keel does not have steps without the MAC projection",
                "Remove the key.");
  }
  Section particles = keys.section("particles");
  for (const char* key : {"particle_init_file", "particle_restart_file"})
    particles.refuse(key, "tracer particles");
  particles.ignore({"do_nspc_particles", "particle_output_file", "particles_in_plotfile",
                    "restart_from_nonparticle_chkfile", "timestamp_dir", "timestamp_indices",
                    "verbose"});
  Section turbulence = keys.section("turb");
  for (const char* key : {"force_file", "nmodes"}) turbulence.refuse(key, "forced turbulence");
}

/// IAMR's verbosity, and the tuning of its solvers and of the synchronisation of its levels.
void ignore_tuning(Keys& keys) {
  for (const char* block : {"amrex", "fab", "fabarray", "vismf", "DistributionMapping",
                            "tiny_profiler", "hypre", "diffuse", "proj", "mg", "cg", "mac", "Lp"}) {
    keys.section(block).ignore_all();
  }
  keys.section("").ignore({"max_coarsening_level"});
  keys.section("ns").ignore({"v", "verbose", "getLESVerbose", "getForceVerbose", "benchmarking",
                             "do_reflux", "do_sync_proj", "gradp_in_checkpoint",
                             "avg_in_checkpoint"});
  keys.section("godunov").ignore({"v", "verbose"});
  keys.section("nodal_proj")
      .ignore({"sync_tol", "benchmarking", "use_gauss_seidel", "use_harmonic_average"});
  keys.section("mac_proj")
      .ignore({"mac_sync_tol", "maxorder", "check_umac_periodicity", "umac_periodic_test_Tol"});
  for (const char* block : {"nodal_proj", "mac_proj"}) {
    keys.section(block).ignore({"v", "verbose", "agglomeration", "consolidation", "max_fmg_iter",
                                "mg_max_coarsening_level", "maxiter", "bottom_solver",
                                "bottom_verbose", "bottom_maxiter", "bottom_rtol", "bottom_atol",
                                "num_pre_smooth", "num_post_smooth"});
  }
}

}  // namespace

Moment TimeSettings::end_after(const Moment& start) const {
  Moment end{max_step < 0 ? std::numeric_limits<Index>::max() : max_step,
             stop_time < 0 ? infinity : stop_time};
  if (num_steps > 0) end.step = std::min(end.step, start.step + num_steps);
  if (stop_interval > 0) end.time = start.time + stop_interval;
  return end;
}

bool Settings::has(Quantity quantity) const {
  using enum Quantity;
  const bool is_along_z = quantity == z_velocity || quantity == gradpz ||
                          quantity == z_vel_average || quantity == z_vel_rms;
  if (is_along_z && domain.dimensions < 3) return false;
  if (quantity >= x_vel_average && quantity <= z_vel_rms) return output.average_interval > 0;
  if (quantity == temp || quantity == divu || quantity == dsdt) return physics.has_temperature;
  return quantity != tracer2 || physics.tracers.size() > 1;
}

Real3 read_point(Section section, const std::string& key, const std::optional<double>& fallback,
                 const std::string& help, int dimensions) {
  std::optional<std::vector<double>> fallbacks;
  if (fallback) fallbacks.emplace(3, *fallback);
  const std::vector<double> values = section.reals(key, fallbacks, help, Count::first(dimensions));
  Real3 point{};
  std::copy_n(values.begin(), dimensions, point.begin());
  return point;
}

std::optional<Formula> read_function(Section& section, Quantity quantity, const std::string& help) {
  const std::string key = name_of(quantity) + "_function";
  if (section.phrase(key, "", help).empty()) return std::nullopt;
  return Formula::read(section, key, "", help, Formula::Of::space_and_time);
}

std::filesystem::path read_path(Section& section, const std::string& key,
                                const std::optional<std::string>& fallback,
                                const std::string& help) {
  const std::string name = section.phrase(key, fallback, help);
  return name.empty() ? "" : find_named_file(name, section.place_of(key));
}

Settings read_settings(Keys& keys, int dimensions) {
  Settings settings;
  settings.time = read_time(keys);
  settings.domain = read_domain(keys, dimensions);
  settings.physics = read_physics(keys.section("ns"));
  settings.method = read_method(keys);
  read_body_keys(keys, settings);
  read_boundary_keys(keys, settings);
  read_initial_keys(keys, settings);
  read_output_keys(keys, settings);
  read_refinement_keys(keys, settings);
  settings.tolerances = read_tolerances(keys);
  keys.section("keel").integer(
      "dim", 0, "2 or 3. It outranks the deck's name, and --dim outranks it.", {2, 3});
  refuse_lacking_features(keys);
  ignore_tuning(keys);
  if (settings.time.cfl > 1)
    settings.notes.emplace_back("ns.cfl is above 1, where the scheme is unstable.");
  if (settings.body.exists() && settings.method.redistribution == Redistribution::flux) {
    settings.notes.emplace_back("FluxRedist runs as StateRedist.");
  }
  return settings;
}

}  // namespace keel::flow
