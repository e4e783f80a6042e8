#pragma once

#include <functional>
#include <optional>
#include <string>

#include "keel/amr/adapter.hpp"
#include "keel/amr/stepper.hpp"
#include "keel/mesh/regrid.hpp"
#include "keel/runtime/launch.hpp"

namespace keel::amr {

/// Where a run takes up from a checkpoint.
struct Resumption {
  mesh::Tree tree;
  std::vector<int> merge_counts;
  Clock clock;
  bool knows_fastest;  ///< Otherwise `clock.fastest` is found afresh.
  bool owes_regrid;
  std::function<void(const Solution&)> load;
};

/// Advances a problem on a mesh that follows it.
class Solver {
 public:
  /// Throws an Error with Status::cannot_run, before allocating, if the mesh does not fit.
  Solver(const Settings& settings, const std::optional<Resumption>& resumption);

  /// As Simulation::advance().
  std::optional<std::string> advance(const Moment& horizon);

  const Settings& settings() const { return settings_; }
  const mesh::Mesh& mesh() const { return mesh_; }
  const Clock& clock() const { return clock_; }
  const Adapter& adapter() const { return adapter_; }
  double cell_steps() const { return cell_steps_; }

  /// Whether the last step's regrid was left out for lack of memory. A restart makes it up.
  bool owes_regrid() const { return owes_regrid_; }

  Index cells() const { return mesh_.tree().size() * mesh_.geometry().cells_per_block(); }
  Solution solution() { return {mesh_, stepper_.state(), stepper_.halo(), stream_, clock_.cycle}; }

  /// The cells that floors or first-order fluxes have mended in this run. Collective.
  Index mended_cells() const;

 private:
  void start_on(mesh::Mesh mesh);
  void refine_to_profile();
  void queue_tags();
  void adopt(mesh::Mesh mesh, const Stepper::Plan& plan, bool keeps_state);
  void queue_steps(const Moment& horizon);
  std::optional<std::string> take_watched_step();
  std::optional<std::string> regrid(mesh::Tree tree);
  void survey();
  void fetch_findings();
  void send_clock();
  void throw_if_unsound(bool after_step);
  void throw_if_stuck() const;

  const Settings& settings_;
  StepRules rules_;
  mesh::Mesh mesh_;
  Stepper stepper_;
  Adapter adapter_;
  mesh::Regridder regridder_;
  mesh::BlockStream stream_;
  Buffer<int> children_{"mesh tables"};
  Clock clock_;
  Array<Replay, 2> replays_;
  int parity_ = 0;
  bool owes_regrid_ = false;
  double cell_steps_ = 0;
};

}  // namespace keel::amr
