#include <fmt/format.h>
#include <fmt/printf.h>

#include "keel/amr/dump_writer.hpp"
#include "keel/amr/engine.hpp"
#include "keel/amr/job.hpp"
#include "keel/input/parthenon_deck.hpp"
#include "keel/mesh/block_sums.hpp"
#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/output/output_folder.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

/// A solver and its files, as the driver sees them.
class Run final : public Simulation {
 public:
  Run(const Job& job, const RunRequest& request)
      : job_(job),
        settings_(job.settings()),
        folder_(request.output_folder),
        continued_(request.restart),
        solver_(settings_, job.resumption()) {
    for (const OutputSettings& output : settings_.outputs) schedules_.push_back(output.schedule);
    last_rows_.resize(schedules_.size(), -1);
  }

  Moment now() const override { return {solver_.clock().cycle, solver_.clock().time}; }
  std::optional<std::string> advance(const Moment& horizon) override {
    return solver_.advance(horizon);
  }
  double cell_steps() const override { return solver_.cell_steps(); }
  std::vector<Schedule>& schedules() override { return schedules_; }

  std::string status() const override {
    const Clock& clock = solver_.clock();
    return fmt::format("cycle={} time={:.6e} dt={:.6e} blocks={}", clock.cycle, clock.time,
                       clock.dt, solver_.mesh().tree().size());
  }

  std::filesystem::path write(std::size_t number, const std::string& label) override {
    const OutputSettings& output = settings_.outputs[number];
    std::filesystem::path path = folder_ / (settings_.stem + "." + output.id);
    if (output.kind == OutputSettings::Kind::history) {
      append_history(path += ".hst", number);
    } else {
      path += "." + label + (output.schedule.is_checkpoint ? ".rhdf" : ".phdf");
      // The overrides of a restart that takes no step, such as nlim=0, must not last.
      if (cell_steps() == 0 && is_same_file(path, continued_)) return path;
      write_dump(path, output, solver_, deck_text(), watch_.seconds(), continued_);
    }
    return path;
  }

  void conclude() override {
    if (settings_.problem.conclude) settings_.problem.conclude(solver_.solution(), folder_);
  }

  std::string describe_mesh() const {
    const mesh::Tree& tree = solver_.mesh().tree();
    const mesh::Geometry& geometry = tree.geometry();
    return fmt::format("{} cells in {} blocks of {}; blocks per level: {}", solver_.cells(),
                       tree.size(),
                       fmt::join(geometry.block_size.begin(),
                                 geometry.block_size.begin() + geometry.dimensions, " x "),
                       fmt::join(tree.blocks_per_level(), " "));
  }

  void summarise(Summary& summary) {
    const Solution solution = solver_.solution();
    Array<std::vector<double>, 4> columns;
    for (int c = 0; c < settings_.problem.components.count; ++c) {
      const auto [powers, least, most] =
          mesh::statistics_of(solution.mesh, solution.field, solution.halo, c);
      columns[0].push_back(powers[0]);
      columns[1].push_back(powers[1]);
      columns[2].push_back(least);
      columns[3].push_back(most);
    }
    summary.set("blocks_per_level", solution.mesh.tree().blocks_per_level());
    summary.set("cells", solver_.cells());
    summary.set("total", columns[0]);
    summary.set("total_of_squares", columns[1]);
    summary.set("min", columns[2]);
    summary.set("max", columns[3]);
    summary.set("blocks_created", solver_.adapter().blocks_created());
    summary.set("blocks_destroyed", solver_.adapter().blocks_destroyed());
    summary.set("mended_cells", solver_.mended_cells());
  }

 private:
  /// The deck with the outputs' counters as they stand, so that a restart numbers its files on.
  std::string deck_text() const {
    Deck deck = job_.deck();
    for (std::size_t n = 0; n < schedules_.size(); ++n) {
      const std::string& block = settings_.outputs[n].block;
      if (block.empty()) continue;
      deck.set(block, {"next_time", fmt::format("{}", std::min(schedules_[n].next_time, DBL_MAX))});
      deck.set(block, {"file_number", std::to_string(schedules_[n].next_number)});
    }
    return format_parthenon_deck(deck);
  }

  /// Parthenon's readers expect a restart to append, and drop the rows that it repeats.
  void append_history(const std::filesystem::path& path, std::size_t number) {
    const OutputSettings& output = settings_.outputs[number];
    const Clock& clock = solver_.clock();
    const Index last_row = std::exchange(last_rows_[number], clock.cycle);
    if (last_row == clock.cycle) return;
    std::vector<std::string> names{"time", "dt", "cycle", "nbtotal"};
    const auto formatted = [&](double value) {
      return " " + fmt::sprintf(output.number_format, value);
    };
    std::string text = formatted(clock.time) + formatted(clock.dt) +
                       fmt::format(" {:12} {:12}", clock.cycle, solver_.mesh().tree().size());
    if (output.has_law_columns) {
      names.insert(names.end(), settings_.problem.history_names.begin(),
                   settings_.problem.history_names.end());
      for (const double value : settings_.problem.history(solver_.solution()))
        text += formatted(value);
    }
    if (last_row < 0 && !settings_.time.limits.is_restart) keep_aside(path);
    ranks::on_root([&] {
      std::string header;
      if (!std::filesystem::exists(path)) {
        header = "#  History data\n#";
        for (std::size_t n = 0; n < names.size(); ++n)
          header += fmt::format(" [{}]={:8}", n + 1, names[n]);
        header += '\n';
      } else if (last_row < 0) {
        header = "# Restarted from a checkpoint\n";
      }
      append_to_file(path, header + text + '\n');
    });
  }

  const Job& job_;
  const Settings& settings_;
  std::filesystem::path folder_;
  std::filesystem::path continued_;  ///< The checkpoint of a restart.
  Stopwatch watch_;
  Solver solver_;
  std::vector<Schedule> schedules_;
  std::vector<Index> last_rows_;  ///< The cycle of each history file's last row.
};

/// Better to learn before the run than at its stop that a file has nowhere to go.
void prepare_outputs(const Settings& settings, const RunRequest& request) {
  OutputFolder folder(request.output_folder, {request.deck, request.restart});
  for (const OutputSettings& output : settings.outputs) {
    const bool is_history = output.kind == OutputSettings::Kind::history;
    folder.claim(fmt::format("{}.{}.{}", settings.stem, output.id,
                             is_history                      ? "hst"
                             : output.schedule.is_checkpoint ? "NNNNN.rhdf"
                                                             : "NNNNN.phdf"));
  }
}

}  // namespace

void run(const RunRequest& request, const std::vector<LawReader>& laws, Summary& summary) {
  const StopRequest stop(request.wall_seconds);
  summary.set("engine", std::string("amr"));
  const Job job(request, laws);
  prepare_outputs(job.settings(), request);
  Run simulation(job, request);
  summary.end_setup();
  say(simulation.describe_mesh());

  const Stopwatch watch;
  const double rate =
      drive(simulation, job.settings().time.limits, stop, request.output_folder, summary);
  const double seconds = watch.seconds();
  summary.set("zone_cycles_per_second", rate);
  simulation.summarise(summary);
  if (job.settings().mesh.is_adaptive) say(simulation.describe_mesh());
  if (const Index mended = summary.get<Index>("mended_cells"); mended > 0) {
    say(fmt::format("Cells mended by floors or first-order values: {}", mended));
  }
  say(fmt::format("walltime used = {:.2e}\nzone-cycles/wallsecond = {:.2e}", seconds, rate));
}

std::string key_reference(const std::vector<LawReader>& laws) {
  const LawReader no_law{"", [](Keys&, const mesh::Geometry&, int) { return Problem{}; }};
  Keys shared;
  const Settings settings = read_settings(shared, no_law);
  std::string text = "## Every deck\n\n" + shared.reference();
  for (const LawReader& law : laws) {
    Keys own;
    law.read(own, settings.mesh.geometry, settings.mesh.ghost_cells);
    text += fmt::format("## Decks with `<{}>`\n\n{}", law.block, own.reference());
  }
  return text;
}

}  // namespace keel::amr
