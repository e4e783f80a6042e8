#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/wind/engine.hpp"
#include "keel/wind/mesh_variables.hpp"
#include "keel/wind/overset.hpp"
#include "keel/wind/restart.hpp"

namespace keel::wind {
namespace {

Geometry affordable_geometry(const Job& job, const Domain& domain) {
  Geometry geometry = job.checked_geometry(domain);
  require_device_memory(device_bytes_for(job.settings, extents_of(domain, geometry)),
                        "the mesh and its fields", "Use more ranks; keel check says how many.");
  return geometry;
}

/// A solver and its files, as the driver sees them.
class Run final : public Simulation {
 public:
  Run(Job& job, const std::filesystem::path& folder)
      : domain_(job.read_domain()),
        nodes_(domain_.slab.node_slabs.all()),
        elements_(domain_.slab.element_slabs.all()),
        solver_(job.settings, domain_, affordable_geometry(job, domain_)),
        fields_(solver_),
        transfer_(domain_),
        folder_(folder_for(folder, job, domain_.slab)) {
    const OutputContext context{job, domain_, solver_, fields_, transfer_, folder_, row_files_};
    if (job.is_restart) {
      read_restart(context);
    } else {
      read_variables_from_mesh(context);
      solver_.start();
    }
    if (const FileSeries& results = job.settings.output.results;
        !results.name.empty() && results.interval > 0) {
      outputs_.push_back(results_output(context));
    }
    add_monitors(context, outputs_);
    add_probes(context, outputs_);
    add_boundary_layer_files(context, outputs_);
    outputs_.push_back(restart_output(context));
    for (const Output& output : outputs_) {
      Schedule& schedule =
          schedules_.emplace_back(Schedule::by_step(output.when.interval, 0, now()));
      schedule.first_step = output.when.first_step;
      schedule.on_request_only = output.when.interval == 0;
      schedule.is_regular = !output.is_for_any_stop;
      schedule.is_due_at_end = output.is_for_any_stop;
    }
    schedules_.back().is_checkpoint = true;
    release_topology();
  }

  Moment now() const override { return {solver_.state().step_number, solver_.state().time}; }
  double cell_steps() const override {
    return static_cast<double>(nodes_) * static_cast<double>(norms_.size());
  }
  std::vector<Schedule>& schedules() override { return schedules_; }
  void conclude() override {}

  std::optional<std::string> advance(const Moment& horizon) override {
    do {
      try {
        norms_.push_back(solver_.step());
      } catch (const Error& error) {
        throw Error::verbatim(error.status(), fmt::format("{}\n  This was in step {}, at time {}.",
                                                          error.what(), now().step, now().time));
      }
      fields_.update_averages();
      say(fmt::format("Mean System Norm: {:.16g} {} {:.6g}", norms_.back(), now().step,
                      now().time));
    } while (now().step < horizon.step && now().time < horizon.time);
    wait_for_device();
    return std::nullopt;
  }

  std::string status() const override {
    return fmt::format("step={} time={:.6e} dt={:.6e}", now().step, now().time,
                       solver_.state().step.dt);
  }

  std::filesystem::path write(std::size_t number, const std::string& /*label*/) override {
    return outputs_[number].write();
  }

  std::string describe() const {
    std::string text = fmt::format("{} nodes, {} elements", nodes_, elements_);
    if (const Overset* const overset = solver_.dual().overset()) {
      text += fmt::format("; {} fringe nodes, {} in holes", overset->fringes(), overset->holes());
    }
    return text;
  }

  void summarise(Summary& summary) {
    row_files_.flush();
    const double courant = solver_.courant_number();
    say(fmt::format("The largest Courant number is now {:.3g}.", courant));
    summary.set("nodes", nodes_);
    summary.set("cells", elements_);
    summary.set("mean_system_norm", norms_);
    summary.set("courant_number", courant);
    summary.set("multigrid_setups", Index{solver_.poisson().hierarchies_built()});
    for (int unknown = 0; unknown < unknown_count; ++unknown) {
      const SolveRecord& record = solver_.records()[unknown];
      if (record.solves == 0) continue;
      const std::string name = unknown_names[unknown];
      const double iterations =
          static_cast<double>(record.iterations) / static_cast<double>(record.solves);
      summary.set(name + "_iterations", iterations);
      summary.set(name + "_worst_residual", record.worst_residual);
      const bool is_short = record.worst_residual > solver_.settings().tolerances[unknown];
      say(fmt::format("{}: {} solves of {:.1f} iterations, to at worst {:.2e}{}", name,
                      record.solves, iterations, record.worst_residual,
                      is_short ? ", where rounding stopped them short of the tolerance" : ""));
    }
    if (const Overset* const overset = solver_.dual().overset()) {
      summary.set("fringe_nodes", overset->fringes());
      summary.set("hole_nodes", overset->holes());
      summary.set("seconds_per_connection", ranks::max(overset->seconds_per_connection()));
    }
  }

 private:
  /// From here on only the slab is needed, to write files with.
  void release_topology() {
    static_cast<Share&>(domain_) = {};
    domain_.fates = {};
    domain_.faces = std::vector<BoundaryFace>();
  }

  Domain domain_;
  Index nodes_;
  Index elements_;
  Solver solver_;
  NamedFields fields_;
  NodeTransfer transfer_;
  OutputFolder folder_;
  RowFiles row_files_;
  std::vector<Output> outputs_;
  std::vector<Schedule> schedules_;
  std::vector<double> norms_;
};

}  // namespace

void run(const RunRequest& request, Summary& summary) {
  const StopRequest stop(request.wall_seconds);
  summary.set("engine", std::string("wind"));
  Job job(request);
  Run simulation(job, request.output_folder);
  summary.end_setup();
  say(simulation.describe());

  // A sum of steps may miss the end by rounding.
  const TimeSettings& time = job.settings.time;
  const RunLimits limits{.end = {time.last_step, time.end - 1e-6 * time.dt},
                         .is_restart = job.is_restart};
  drive(simulation, limits, stop, request.output_folder, summary);
  simulation.summarise(summary);
}

}  // namespace keel::wind
