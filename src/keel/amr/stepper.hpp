#pragma once

#include <vector>

#include "keel/amr/settings.hpp"

namespace keel::amr {

/// The fields of a run, and the stages that advance them on one mesh.
class Stepper {
 public:
  /// What a mesh takes on this rank. The same plans are then used to allocate.
  struct Plan {
    Plan(const Settings& settings, const mesh::Mesh& mesh);

    /// All that a run on this mesh allocates.
    Index device_bytes() const { return field_bytes + halo_bytes + output_bytes; }

    mesh::HaloPlan halo;
    std::optional<mesh::HaloPlan> mark_halo;
    Index field_bytes;
    Index halo_bytes;
    Index output_bytes;
  };

  explicit Stepper(const Settings& settings);

  /// The bytes of one block's fields, in all the copies that the integrator needs.
  static Index bytes_per_block(const Settings& settings);

  /// The memory that adopt() must still allocate.
  Index bytes_to_adopt(const mesh::Mesh& mesh, const Plan& plan) const;

  /// Gives back the slots of every copy but the state, so that a regrid can use them.
  void release_copies(const mesh::Mesh& next);

  /// Sets up the halos and the copies for a mesh. The state is allocated too, unless it is kept.
  void adopt(const mesh::Mesh& mesh, const Plan& plan, bool keeps_state);

  /// Queues the stages of one step, which report to the clock.
  void queue_step();

  /// Whether a step leaves the state in another copy, so that only every second step is alike.
  bool alternates() const { return stages_.back().out != 0; }

  /// Makes the copy that the last stage wrote the state, or takes that back.
  void turn_over();

  /// Fills the state's halo, and spares the next step doing so.
  void fill_halo();

  Survey survey_of_state();

  /// The field that a stage wrote, if the step went no further.
  const mesh::BlockField& result_of(int stage) const { return copies_[stages_[stage].out]; }

  mesh::BlockField& state() { return copies_[0]; }
  mesh::Halo& halo() { return halo_; }
  mesh::BlockPool& pool() { return pool_; }
  View<Clock> clock() { return clock_.view(); }

 private:
  struct StagePlan {
    StageWeights weights;
    int in;
    int out;
    bool is_first_order = false;
  };

  static std::vector<StagePlan> stages_of(const Settings& settings);
  static int copies_of(const Settings& settings);
  Stage stage(int number);
  void queue_stage(const Stage& stage, const mesh::BlockField& in, bool fills_halo);
  void mend_stage(int number);

  const Settings& settings_;
  const LawKernels& kernels_;
  std::vector<StagePlan> stages_;
  mesh::BlockPool pool_;
  std::vector<mesh::BlockField> copies_;
  mesh::Halo halo_;
  bool halo_is_current_ = false;
  Index halo_bytes_ = 0;
  int first_leaf_ = 0;
  Buffer<Clock> clock_{"clock", 1};

  // For the first-order flux correction.
  mesh::BlockPool mark_pool_;
  mesh::BlockField marks_;
  mesh::Halo mark_halo_;
};

}  // namespace keel::amr
