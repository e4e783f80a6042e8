#include "keel/amr/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace keel::amr {
namespace {

TimeSettings read_time_settings(Keys& keys) {
  Section section = keys.section("parthenon/time");
  TimeSettings time;
  StepRules& rules = time.rules;
  const Range positive = Range::above(0);
  time.integrator = section.choice<Integrator>("integrator", "rk2", "The time integrator.",
                                               {{"rk1", "rk2", "rk3", "vl2"}, {"rk4", "rk34"}});
  rules.end_time = section.real("tlim", infinity, "The time at which the run ends.");
  const Index last_cycle =
      section.integer("nlim", -1, "The cycle at which the run ends, unless negative.");
  time.limits.end.step = last_cycle < 0 ? std::numeric_limits<Index>::max() : last_cycle;
  time.start.time = section.real("start_time", 0, "The time at the start.");
  time.start.cycle = section.integer("ncycle", 0, "The cycle at the start.", {.least = 0});
  time.start.previous_dt =
      section.real("dt", infinity, "Stands for the step before the first.", positive);
  rules.factor =
      section.real("dt_factor", 2, "The most by which a step may exceed the one before.", positive);
  rules.init = section.real("dt_init", infinity, "The largest first step.", positive);
  rules.init_force =
      section.flag("dt_init_force", false, "Makes dt_init the first step, stable or not.");
  rules.user = section.real("dt_user", infinity, "The largest step.", positive);
  rules.force = section.real("dt_force", 0, "If above 0, every step, stable or not.");
  rules.floor = section.real("dt_floor", 0, "Smaller steps are raised to this.", {.least = 0});
  rules.ceil = section.real("dt_ceil", infinity, "Larger steps are lowered to this.", positive);
  rules.least =
      section.real("dt_min", 0, "Steps this small end the run as a failure.", {.least = 0});
  rules.most = std::min(
      DBL_MAX,
      section.real("dt_max", infinity, "Steps this large end the run as a failure.", positive));
  rules.least_cycle_limit = section.integer(
      "dt_min_cycle_limit", 10, "After this many too small steps in a row.", {.least = 1});
  rules.most_cycle_limit = section.integer(
      "dt_max_cycle_limit", 1, "After this many too large steps in a row.", {.least = 1});
  time.limits.shows_progress =
      section.integer("ncycle_out", 1, "0 turns the progress display off.") != 0;
  time.limits.rate_from_step = section.integer(
      "perf_cycle_offset", 0, "The cycle from which the speed is measured.", {.least = 0});
  section.ignore({"ncycle_out_mesh", "recv_bdry_buf_timeout_sec"});
  return time;
}

Criterion read_criterion(Section section, const Problem& problem) {
  using Measure = Criterion::Measure;
  const bool is_second = section.choice<bool>(
      "method", required, "The relative first or second difference between cells.",
      {{"derivative_order_1", "derivative_order_2"}});
  Criterion criterion{.measure =
                          is_second ? Measure::second_derivative : Measure::first_derivative};
  const std::string name = section.text("field", required, "The field that is looked at.");
  const int component = section.integer("vector_i", 0, "Its component.", {0, most_components});
  criterion.refine_above =
      section.real("refine_tol", 0.5, "Splits a block where the measure is above this.");
  criterion.coarsen_below =
      section.real("derefine_tol", 0.05, "Merges blocks where it is below this.");
  criterion.max_level = section.integer("max_level", mesh::deepest_level,
                                        "Splits only blocks below this level.", {0, 1e9});
  section.refuse("tensor_ij", "tensor fields");
  section.refuse("tensor_ijk", "tensor fields");

  std::vector<std::string> usable;
  for (const Field& field : problem.fields) {
    if (!field.is_evolved() && !field.is_primitive) continue;
    usable.push_back(field.name);
    if (lower_case(field.name) != lower_case(name)) continue;
    if (component >= field.components) {
      section.complain("vector_i", fmt::format("{} has no component {}", name, component),
                       fmt::format("Use 0 to {}.", field.components - 1));
    }
    criterion.component = std::max(0, field.first_evolved) + component;
    criterion.is_primitive = field.is_primitive;
    return criterion;
  }
  section.complain("field", fmt::format("no criterion can look at the field \"{}\"", name),
                   fmt::format("Use one of: {}.", fmt::join(usable, ", ")));
  return criterion;
}

void check_block_size(Keys& keys, const Settings& settings) {
  if (!settings.mesh.has_levels()) return;
  const int depth = settings.deepest_halo();
  for (int d = 0; d < settings.mesh.geometry.dimensions; ++d) {
    const std::string key = fmt::format("nx{}", d + 1);
    const int size = settings.mesh.geometry.block_size[d];
    if (!keys.section("parthenon/mesh").sound({key}) || can_be_refined(size, depth)) continue;
    keys.section("parthenon/meshblock")
        .complain(key, fmt::format("blocks of {} cells along {} cannot be refined", size, "xyz"[d]),
                  fmt::format("Use an even number, at least {} for this deck's {} ghost cells.",
                              std::max(4, 2 * depth), depth));
  }
}

}  // namespace

mesh::HaloShape Settings::halo_shape() const {
  mesh::HaloShape shape{.components = problem.components, .has_fluxes = true};
  shape.depth = std::max(depth_of(problem.reconstruction), problem.corrects_to_first_order ? 2 : 1);
  for (const Criterion& criterion : problem.criteria) {
    shape.depth = std::max(shape.depth, criterion.depth());
    shape.has_corners |= criterion.margin > 0;
  }
  return shape;
}

int Settings::dumped_ghost_cells() const {
  int depth = 0;
  for (const OutputSettings& output : outputs) depth = std::max(depth, output.ghost_cells);
  return depth;
}

Settings read_settings(Keys& keys, const LawReader& law, std::optional<double> restart_time) {
  Settings settings;
  Section job = keys.section("parthenon/job");
  settings.stem = job.text("problem_id", "parthenon", "The start of the output files' names.");
  if (settings.stem.empty())
    job.complain("problem_id", "problem_id is empty", "Give the run a name.");
  job.ignore({"archive_parameters", "run_only_analysis"});
  settings.mesh = read_mesh_settings(keys);
  settings.time = read_time_settings(keys);
  if (restart_time) settings.time.start.time = *restart_time;
  settings.problem = law.read(keys, settings.mesh.geometry, settings.mesh.ghost_cells);

  Problem& problem = settings.problem;
  for (const Section& section : keys.sections("parthenon/refinement")) {
    problem.criteria.push_back(read_criterion(section, problem));
  }
  const bool asks_for_levels = keys.section("parthenon/mesh").has("numlevel") &&
                               !keys.sections("parthenon/refinement").empty();
  if (settings.mesh.is_adaptive ? settings.mesh.finest_level == 0 : asks_for_levels) {
    settings.notes.emplace_back(
        "the mesh adapts only with refinement = adaptive and a numlevel above 1.");
  }
  if (!settings.mesh.is_adaptive) problem.criteria.clear();
  if (settings.mesh.is_adaptive && problem.criteria.empty()) {
    settings.notes.emplace_back(
        "the mesh is adaptive but has no criterion, so it will not be refined, and any static "
        "regions will merge away.");
  }
  if (settings.mesh.regions.empty() && !keys.sections("parthenon/static_refinement").empty()) {
    settings.notes.emplace_back("static refinement regions do nothing while refinement = none.");
  }
  StepRules& rules = settings.time.rules;
  rules.cfl = problem.cfl;
  rules.user = std::min(rules.user, problem.largest_dt);
  settings.time.limits.end.time = rules.end_time *= problem.time_unit;

  if (!keys.section("parthenon/time").has("tlim") && !keys.section("parthenon/time").has("nlim"))
    settings.notes.emplace_back("without tlim or nlim, the run goes on until it is stopped.");

  settings.outputs = read_output_settings(keys, settings);
  check_block_size(keys, settings);
  for (const char* block :
       {"comment", "parthenon/loadbalancing", "parthenon/sparse", "parthenon/swarm"}) {
    keys.section(block).ignore_all();
  }
  return settings;
}

}  // namespace keel::amr
