// A flow from its start or its checkpoint on: its steps and regridding.
#pragma once

#include "keel/flow/step_size.hpp"
#include "keel/flow/stepper.hpp"
#include "keel/flow/tagging.hpp"

namespace keel::flow {

/// Every member function is collective.
class Solver {
 public:
  /// `settings` must outlive it. Then call start() or resume().
  Solver(const Settings& settings, const Int3& block_size);

  /// Builds the mesh and the state, and takes the start-up iterations.
  void start();

  /// Takes a mesh, has `fill` set the state and the pressure on it, and goes on from `clock`.
  void resume(const mesh::Mesh& mesh, const Clock& clock, const std::function<void()>& fill);

  /// One step, which ends no later than `end_time`.
  void step(double end_time);

  const Clock& clock() const { return clock_; }
  bool is_steady() const { return is_steady_; }
  Index cells() const { return grid_.mesh().tree().size() * grid_.geometry().cells_per_block(); }

  Grid& grid() { return grid_; }
  Stepper& stepper() { return stepper_; }
  Totals totals() { return stepper_.survey().totals(grid_.state()); }
  Loads loads() { return stepper_.survey().loads(stepper_.projection().view()); }
  QuantityView quantities() {
    return {state_view(grid_, 1), stepper_.projection().view(), clock_.averaged_time};
  }

 private:
  void take_mesh(const mesh::Mesh& mesh);
  void require_room_for(const mesh::Mesh& mesh, Index needed) const;
  std::optional<mesh::Tree> wanted_tree(double time, bool may_merge);
  void regrid(double time);
  bool is_regrid_due(Index tick) const;

  /// The shorter steps in which all levels together cover one step.
  Index ticks_per_step() const;
  Index ticks_per_substep() const;

  const Settings& settings_;
  Grid grid_;
  Stepper stepper_;
  Tagger tagger_;
  Clock clock_;
  bool is_steady_ = false;
};

}  // namespace keel::flow
