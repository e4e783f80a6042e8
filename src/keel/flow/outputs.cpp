#include "keel/flow/outputs.hpp"

#include <fmt/format.h>

#include "keel/flow/checkpoint.hpp"
#include "keel/flow/plot_output.hpp"
#include "keel/output/console.hpp"
#include "keel/output/output_folder.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {

namespace fs = std::filesystem;

void prepare_outputs(const Settings& settings, const RunRequest& request) {
  const OutputSettings& output = settings.output;
  OutputFolder folder(
      request.output_folder,
      {request.deck, settings.restart, settings.body.stl_file, settings.refinement.grid_file});
  for (const FileSeries& series : {output.plots, output.checkpoints}) {
    if (series.is_on) folder.claim(series.stem + "NNNNN");
  }
  for (const TimeSeries& series : {output.forces, output.probes}) {
    if (series.step_interval > 0) folder.claim(series.file);
  }
}

namespace {

/// Whether rows of step and time may be those of the run that got to `restart`, with none missing.
bool leads_to(std::string_view rows, const Moment& restart, Index interval) {
  if (rows.empty()) return true;
  const std::vector<double> last = take_last_row(rows);
  if (last.size() < 2) return false;
  const double behind = static_cast<double>(restart.step) - last[0];
  if (behind == 0) return last[1] == restart.time;
  // The rows may have had a longer interval.
  auto widest = static_cast<double>(interval);
  double later = last[0];
  for (auto row = take_last_row(rows); !row.empty(); row = take_last_row(rows))
    widest = std::max(widest, std::exchange(later, row[0]) - row[0]);
  return last[1] < restart.time && behind < widest;
}

}  // namespace

Outputs::Outputs(const Input& input, fs::path folder, Solver& solver)
    : settings_(input.job.settings),
      folder_(std::move(folder)),
      solver_(solver),
      start_(now()),
      sampler_(solver.grid()) {
  const OutputSettings& output = settings_.output;
  if (output.sum_interval > 0) {
    add_rows(output.sum_interval, [this] {
      const Totals totals = solver_.totals();
      say(
          fmt::format("TIME= {0:.12g} MASS= {1:.12g}\nTIME= {0:.12g} TRAC= {2:.12g}\nTIME= "
                      "{0:.12g} KINETIC ENERGY= {3:.12g}",
                      now().time, totals.mass, totals.tracer, totals.kinetic_energy));
    });
  }
  const OutputSettings& earlier = input.checkpoint ? input.checkpoint->settings().output : output;
  if (output.forces.step_interval > 0) add_forces(earlier);
  if (output.probes.step_interval > 0) add_probes(earlier);
  if (output.plots.is_on)
    add_series(output.plots, [this](const fs::path& path) { write_plot(path, solver_, sampler_); });
  // A run that is stopped early leaves a checkpoint, whatever the deck says.
  Schedule& checkpoints =
      add_series(output.checkpoints, [this, &job = input.job](const fs::path& path) {
        // The overrides of a restart that takes no step, such as max_step=0, must not last.
        if (is_same_file(path, settings_.restart) && now().step == start_.step) return;
        ranks::on_root([&] { fs::create_directories(fs::absolute(path).parent_path()); });
        try {
          flush();
        } catch (...) {
          // A table that cannot be written must not cost the state too.
          if (ranks::all_threw()) write_checkpoint(path, solver_, job.deck_text);
          throw;
        }
        write_checkpoint(path, solver_, job.deck_text);
      });
  checkpoints.is_checkpoint = true;
  checkpoints.on_request_only = !output.checkpoints.is_on;
}

void Outputs::flush() {
  for (TextSeries& table : tables_) table.flush();
}

Schedule& Outputs::add_series(const FileSeries& series, const Write& write) {
  writers_.emplace_back([this, &series, write](const std::string& label) {
    fs::path path = folder_ / (series.stem + label);
    write(path);
    return path;
  });
  Schedule& schedule =
      schedules_.emplace_back(Schedule::by_step(series.step_interval, series.time_interval, now()));
  schedule.digits = settings_.output.digits;
  return schedule;
}

void Outputs::add_rows(Index interval, const std::function<void()>& add_row) {
  schedules_.emplace_back(Schedule::by_step(interval, 0, now())).is_regular = true;
  writers_.emplace_back([add_row](const std::string&) {
    add_row();
    return fs::path();
  });
}

void Outputs::add_table(const TimeSeries& series, const std::vector<std::string>& columns,
                        bool has_moved, const std::function<std::vector<double>()>& values) {
  TextSeries& table = tables_.emplace_back(folder_ / series.file,
                                           fmt::format("step,time,{}\n", fmt::join(columns, ",")));
  // A restart that takes no step, such as one for a plotfile, leaves the table alone.
  auto restart = settings_.restart.empty() ? std::nullopt : std::optional(now());
  add_rows(series.step_interval, [this, &series, &table, values, restart, has_moved]() mutable {
    if (const auto start = std::exchange(restart, std::nullopt)) {
      table.resume(0, static_cast<double>(start->step), [&](std::string_view rows) {
        return !has_moved && leads_to(rows, *start, series.step_interval);
      });
    }
    table.append(fmt::format("{},{},{}\n", now().step, now().time, fmt::join(values(), ",")));
  });
}

void Outputs::add_forces(const OutputSettings& earlier) {
  const int dimensions = settings_.domain.dimensions;
  const int first_torque = dimensions == 3 ? 0 : 2;
  std::vector<std::string> columns(dimensions);
  for (int d = 0; d < dimensions; ++d) columns[d] = fmt::format("force_{}", "xyz"[d]);
  for (int d = first_torque; d < 3; ++d) columns.push_back(fmt::format("torque_{}", "xyz"[d]));
  for (int d = 0; d < dimensions; ++d)
    columns.push_back(fmt::format("pressure_force_{}", "xyz"[d]));
  const bool has_moved = settings_.output.torque_centre != earlier.torque_centre;
  add_table(settings_.output.forces, columns, has_moved, [=, this] {
    const Loads loads = solver_.loads();
    std::vector<double> row(dimensions);
    for (int d = 0; d < dimensions; ++d) row[d] = loads.pressure[d] + loads.friction[d];
    row.insert(row.end(), loads.torque.begin() + first_torque, loads.torque.end());
    row.insert(row.end(), loads.pressure.begin(), loads.pressure.begin() + dimensions);
    return row;
  });
}

void Outputs::add_probes(const OutputSettings& earlier) {
  const std::vector<Real3>& points = settings_.output.probe_positions;
  const Fields& fields = solver_.grid().fields();
  const std::vector<Quantity> quantities = fields.quantities();
  std::vector<std::string> columns;
  for (std::size_t point = 1; point <= points.size(); ++point) {
    for (int c = 0; c < fields.advected; ++c)
      columns.push_back(fmt::format("{}_{}", name_of(quantities[c]), point));
    columns.push_back(fmt::format("pressure_{}", point));
  }
  add_table(settings_.output.probes, columns, points != earlier.probe_positions,
            [this, &points] { return sampler_.probe(solver_.quantities(), points); });
}

}  // namespace keel::flow
