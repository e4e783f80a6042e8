#include <fmt/format.h>

#include "keel/flow/engine.hpp"
#include "keel/flow/job.hpp"
#include "keel/flow/layout.hpp"
#include "keel/flow/solver.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

class Run : public Simulation {
 public:
  explicit Run(const Job& job)
      : settings_(job.settings), solver_(settings_, choose_block_size(settings_, ranks::size())) {
    solver_.start();
    end_ = settings_.time.end_after(now());
  }

  const Moment& end() const { return end_; }
  Moment now() const override { return {solver_.clock().step, solver_.clock().time}; }
  double cell_steps() const override { return cell_steps_; }
  std::vector<Schedule>& schedules() override { return schedules_; }
  std::filesystem::path write(std::size_t /*schedule*/, const std::string& /*label*/) override {
    return {};
  }
  void conclude() override {}

  std::optional<std::string> advance(const Moment& /*horizon*/) override {
    solver_.step(end_.time);
    cell_steps_ += static_cast<double>(solver_.cells());
    return std::nullopt;
  }

  std::optional<std::string> end_reason() const override {
    if (solver_.is_steady()) return "the flow is steady";
    if (now().step > 0 && solver_.clock().dt < settings_.time.dt_cutoff)
      return "the step is below ns.dt_cutoff";
    return std::nullopt;
  }

  std::string status() const override {
    return fmt::format("step={} time={:.6e} dt={:.6e} cells={}", now().step, now().time,
                       solver_.clock().dt, solver_.cells());
  }

  /// Cells under finer ones count too, as in IAMR.
  std::vector<Index> cells_per_level() {
    const mesh::Tree& tree = solver_.grid().mesh().tree();
    std::vector<Index> counts = tree.blocks_per_level();
    for (std::size_t level = counts.size() - 1; level > 0; --level)
      counts[level - 1] += counts[level] / tree.geometry().children();
    for (Index& count : counts) count *= tree.geometry().cells_per_block();
    return counts;
  }

  void summarise(Summary& summary) {
    const Totals totals = solver_.totals();
    summary.set("cells_per_level", cells_per_level());
    summary.set("fluid_volume", totals.volume);
    summary.set("mass", totals.mass);
    summary.set("kinetic_energy", totals.kinetic_energy);
    summary.set("momentum", std::vector(totals.momentum.begin(),
                                        totals.momentum.begin() + settings_.domain.dimensions));
    summary.set("tracer_integral", totals.tracer);
    summary.set("tracer_square_integral", totals.tracer_square);
    summary.set("max_speed", totals.largest_speed);
    const Extremes& extremes = solver_.stepper().extremes();
    summary.set("density_range", std::vector{extremes.least_density, extremes.most_density});
    std::vector<std::string> names;
    std::vector<double> iterations;
    for (const auto& [name, count] : solver_.stepper().equations().counts()) {
      names.push_back(name);
      iterations.push_back(static_cast<double>(count.iterations) /
                           static_cast<double>(count.solves));
    }
    summary.set("solves", names);
    summary.set("iterations_per_solve", iterations);
  }

 private:
  const Settings& settings_;
  Solver solver_;
  Moment end_;
  double cell_steps_ = 0;
  std::vector<Schedule> schedules_;
};

}  // namespace

void run(const RunRequest& request, Summary& summary) {
  const StopRequest stop(request.wall_seconds);
  summary.set("engine", std::string("flow"));
  const Job job = read_job(request, {});
  Run simulation(job);
  summary.end_setup();
  say(fmt::format("Cells per level: {}", fmt::join(simulation.cells_per_level(), " ")));
  drive(simulation, {.end = simulation.end()}, stop, request.output_folder, summary);
  simulation.summarise(summary);
}

}  // namespace keel::flow
