// A flow from its start or its checkpoint on: the clock, the size of steps, and regridding.
#pragma once

#include "keel/flow/stepper.hpp"
#include "keel/flow/tagging.hpp"

namespace keel::flow {

/// All but the fields that a restart needs. A step spans as much time as one of IAMR's on level 0.
struct Clock {
  Index step = 0;
  double time = 0;
  double dt = 0;               ///< Of the last step, before it was cut short to end the run.
  double earlier_limit = 0;    ///< What advection allowed in the state before this one.
  double averaged_time = 0;    ///< What the running means span.
  double unaveraged_time = 0;  ///< What has passed since they were last added to.
};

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

  /// The largest step that the velocities of a state allow.
  double advective_limit(const Extremes& extremes, bool includes_sides);
  /// What the deck asks for in the present state, before any limit on growth.
  double wanted_dt();
  double next_dt();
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
