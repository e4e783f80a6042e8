#include <fmt/format.h>

#include "keel/flow/engine.hpp"
#include "keel/flow/input.hpp"
#include "keel/flow/needs.hpp"
#include "keel/flow/outputs.hpp"
#include "keel/flow/solver.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

class Run : public Simulation {
 public:
  Run(const Input& input, const std::filesystem::path& folder)
      : settings_(input.job.settings), solver_(settings_, input.block_size(ranks::size())) {
    input.checkpoint ? input.checkpoint->resume(solver_) : solver_.start();
    end_ = settings_.time.end_after(now());
    outputs_.emplace(input, folder, solver_);
  }

  const Moment& end() const { return end_; }
  Moment now() const override { return {solver_.clock().step, solver_.clock().time}; }
  double cell_steps() const override { return cell_steps_; }
  std::vector<Schedule>& schedules() override { return outputs_->schedules(); }
  std::filesystem::path write(std::size_t schedule, const std::string& label) override {
    return outputs_->write(schedule, label);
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

  std::vector<Index> cells_per_level() {
    return flow::cells_per_level(solver_.grid().mesh().tree());
  }

  void summarise(Summary& summary) {
    outputs_->flush();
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
  std::optional<Outputs> outputs_;
};

}  // namespace

void run(const RunRequest& request, Summary& summary) {
  const StopRequest stop(request.wall_seconds);
  summary.set("engine", std::string("flow"));
  const Input input(request);
  prepare_outputs(input.job.settings, request);
  Run simulation(input, request.output_folder);
  summary.end_setup();
  say(fmt::format("Cells per level: {}", fmt::join(simulation.cells_per_level(), " ")));
  drive(simulation, {.end = simulation.end(), .is_restart = input.checkpoint.has_value()}, stop,
        request.output_folder, summary);
  simulation.summarise(summary);
}

}  // namespace keel::flow
