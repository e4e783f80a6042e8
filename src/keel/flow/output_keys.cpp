#include <fmt/format.h>

#include <algorithm>

#include "keel/flow/key_readers.hpp"

namespace keel::flow {
namespace {

FileSeries read_series(Section& amr, const std::string& prefix, const std::string& switch_key,
                       const std::string& stem, const std::string& files) {
  return {
      .is_on = amr.flag(switch_key, true, fmt::format("Writes {}: the last step's always.", files)),
      .stem = amr.text(prefix + "_file", stem, "The start of their names, which end in the step."),
      .step_interval = amr.integer(prefix + "_int", -1, "The steps between them, if above 0."),
      .time_interval = amr.real(prefix + "_per", -1,
                                "The time between them, if above 0. No step is shortened for it.")};
}

std::vector<Quantity> read_plotted(Keys& keys, Settings& settings) {
  Section amr = keys.section("amr");
  std::array lists{
      amr.list("plot_vars", "The state fields of a plotfile, ALL (the default) or NONE."),
      amr.list("derive_plot_vars",
               "Any of energy, mag_vort, avg_pressure and velocity_average, ALL or NONE (the "
               "default).")};
  if (lists[0].empty()) lists[0] = {"all"};
  std::vector<std::string> known{"all", "none", ""};
  for (auto& list : lists) std::transform(list.begin(), list.end(), list.begin(), lower_case);

  std::vector<Quantity> plotted;
  for (int n = 0; n < static_cast<int>(Quantity::vfrac); ++n) {
    const auto quantity = static_cast<Quantity>(n);
    if (!settings.has(quantity)) continue;
    const bool is_derived = quantity >= Quantity::x_vel_average;
    known.push_back(is_derived && quantity <= Quantity::z_vel_rms ? "velocity_average"
                                                                  : name_of(quantity));
    const auto is_in = [&](int list, const std::string& name) {
      return std::count(lists[list].begin(), lists[list].end(), name) > 0;
    };
    if (is_in(is_derived ? 1 : 0, "all") || is_in(0, known.back()) || is_in(1, known.back()))
      plotted.push_back(quantity);
  }
  if (keys.section("eb2").has("geom_type")) plotted.push_back(Quantity::vfrac);

  std::vector<std::string> absent;
  for (const auto& list : lists) {
    std::copy_if(list.begin(), list.end(), std::back_inserter(absent),
                 [&](const std::string& name) {
                   return name != "vfrac" && std::count(known.begin(), known.end(), name) == 0;
                 });
  }
  if (!absent.empty())
    settings.notes.push_back(
        fmt::format("plotfiles leave out what this run lacks: {}.", fmt::join(absent, ", ")));
  if (plotted.empty()) settings.output.plots.is_on = false;
  return plotted;
}

void read_forces(Section& keel, Settings& settings) {
  OutputSettings& output = settings.output;
  output.forces = {
      keel.text("force_file", "forces.csv", "The table of the force and the torque on the body."),
      keel.integer("force_int", keel.has("force_file") ? 1 : 0,
                   "The steps between its rows: 0 for no table, and 1 if only the file is named.",
                   {.least = 0})};
  const Real3 centre = read_point(keel, "torque_center", 0,
                                  "The point about which the torque is taken. By default a shape's "
                                  "centre, stl_center, or for a formula the origin.",
                                  settings.domain.dimensions);
  output.torque_centre = keel.has("torque_center") ? centre : settings.body.centre;
  if (settings.domain.dimensions < 3) output.torque_centre[2] = 0;
  if (output.forces.step_interval > 0 && !settings.body.exists()) {
    settings.notes.emplace_back("no forces are written, as there is no body.");
    output.forces.step_interval = 0;
  }
}

void read_probes(Section& keel, Settings& settings) {
  const Domain& domain = settings.domain;
  OutputSettings& output = settings.output;
  const std::vector<double> values = keel.reals(
      "probes", std::vector<double>{}, "Points at which to record the fields, one after another.");
  output.probes = {
      keel.text("probe_file", "probes.csv", "The table of their values."),
      keel.integer("probe_int", 1, "The steps between its rows; 0 for no table.", {.least = 0})};
  if (values.size() % domain.dimensions != 0) {
    return keel.complain("probes", fmt::format("keel.probes has {} values", values.size()),
                         fmt::format("Give {} for each point.", domain.dimensions));
  }
  output.probe_positions.resize(values.size() / domain.dimensions);
  for (std::size_t n = 0; n < values.size(); ++n) {
    const int axis = static_cast<int>(n % domain.dimensions);
    output.probe_positions[n / domain.dimensions][axis] = values[n];
    if (values[n] >= domain.lower[axis] && values[n] <= domain.upper[axis]) continue;
    keel.complain("probes",
                  fmt::format("probe {} is outside the domain, at {} = {}",
                              n / domain.dimensions + 1, "xyz"[axis], values[n]),
                  fmt::format("Choose from {} to {}.", domain.lower[axis], domain.upper[axis]));
  }
  if (values.empty()) output.probes.step_interval = 0;
  if (output.probes.step_interval > 0 && output.forces.step_interval > 0 &&
      output.probes.file == output.forces.file) {
    keel.complain("probe_file", "the probes and the forces would share a file",
                  "Give each its own.");
  }
}

}  // namespace

void read_output_keys(Keys& keys, Settings& settings) {
  Section amr = keys.section("amr");
  Section ns = keys.section("ns");
  Section keel = keys.section("keel");
  OutputSettings& output = settings.output;
  output.plots = read_series(amr, "plot", "plot_files_output", "plt", "plotfiles");
  output.checkpoints = read_series(amr, "check", "checkpoint_files_output", "chk", "checkpoints");
  if (output.plots.is_on && output.plots.stem == output.checkpoints.stem) {
    amr.complain(amr.has("check_file") ? "check_file" : "plot_file",
                 "plotfiles and checkpoints would have the same names", "Give each its own.");
  }
  output.digits = static_cast<int>(
      amr.integer("file_name_digits", 5, "The digits of the step in those names.", {1, 20}));
  settings.restart = amr.text("restart", "", "The checkpoint to continue from, like --restart.");
  // AMReX's word for a fresh start.
  if (settings.restart == "init") settings.restart.clear();
  output.sum_interval = ns.integer(
      "sum_interval", -1,
      "The steps between printed totals of mass, tracer and kinetic energy, if above 0.");
  output.average_interval =
      ns.integer("avg_interval", 0,
                 "The steps between samples of the mean velocity and its fluctuation, if above 0.");
  ns.ignore({"compute_fluctuations"});
  output.plotted = read_plotted(keys, settings);
  read_forces(keel, settings);
  read_probes(keel, settings);

  for (const char* key : {"small_plot_int", "small_plot_per", "small_plot_log_per"})
    amr.refuse(key, "small plotfiles");
  amr.refuse("plot_log_per", "plotfiles at logarithmic intervals");
  amr.refuse("restart_from_plotfile", "restarts from plotfiles");
  amr.ignore({"v", "verbose", "probin_file", "message_int", "run_log", "run_log_terse", "grid_log",
              "data_log", "plot_nfiles", "checkpoint_nfiles", "mffile_nstreams",
              "plot_headerversion", "checkpoint_headerversion", "plotfile_on_restart",
              "checkpoint_on_restart"});
}

}  // namespace keel::flow
