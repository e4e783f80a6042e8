#include "keel/amr/stepper.hpp"

#include <algorithm>

#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

using mesh::Phase;

constexpr mesh::HaloShape mark_shape{.depth = 2};

Index values_per_block(const Settings& settings) {
  return settings.mesh.geometry.cells_per_block() * settings.problem.components.count;
}

}  // namespace

std::vector<Stepper::StagePlan> Stepper::stages_of(const Settings& settings) {
  // The last stage overwrites the start of the step, unless it may have to be taken again.
  const bool in_place = !settings.problem.corrects_to_first_order;
  const StagePlan euler{{.base = 0, .rate = 1, .time = 0}, 0, 1};
  switch (settings.time.integrator) {
    case Integrator::rk1:
      return {euler};
    case Integrator::rk2:
      return {euler, {{.base = 0.5, .rate = 0.5, .time = 1}, 1, in_place ? 0 : 2}};
    case Integrator::rk3:
      return {euler,
              {{.base = 0.75, .rate = 0.25, .time = 1}, 1, 2},
              {{.base = 1 - 2.0 / 3, .rate = 2.0 / 3, .time = 0.5}, 2, in_place ? 0 : 1}};
    default:
      return {{{.base = 0, .rate = 0.5, .time = 0}, 0, 1, true},
              {{.base = 1, .rate = 1, .time = 0.5}, 1, in_place ? 0 : 2}};
  }
}

int Stepper::copies_of(const Settings& settings) {
  int last = 0;
  for (const StagePlan& stage : stages_of(settings)) last = std::max(last, stage.out);
  return last + 1;
}

Index Stepper::bytes_per_block(const Settings& settings) {
  const Index marks = settings.problem.corrects_to_first_order ? 1 : 0;
  return mesh::BlockPool::bytes_for(values_per_block(settings), copies_of(settings)) +
         mesh::BlockPool::bytes_for(settings.mesh.geometry.cells_per_block(), marks);
}

Stepper::Plan::Plan(const Settings& settings, const mesh::Mesh& mesh)
    : halo(mesh, settings.halo_shape()),
      field_bytes(checked_product({mesh.blocks(), bytes_per_block(settings)})),
      halo_bytes(halo.device_bytes()),
      output_bytes(mesh::BlockStream::device_bytes(mesh, settings.problem.components.count,
                                                   settings.dumped_ghost_cells())) {
  if (settings.problem.corrects_to_first_order) {
    halo_bytes += mark_halo.emplace(mesh, mark_shape).device_bytes();
  }
  if (settings.dumped_ghost_cells() > 0)
    output_bytes += mesh::HaloPlan(mesh, settings.dump_halo_shape()).device_bytes();
}

Stepper::Stepper(const Settings& settings)
    : settings_(settings),
      kernels_(*settings.problem.kernels),
      stages_(stages_of(settings)),
      pool_("fields", values_per_block(settings)),
      copies_(copies_of(settings)),
      mark_pool_("marks", settings.mesh.geometry.cells_per_block()) {}

Index Stepper::bytes_to_adopt(const mesh::Mesh& mesh, const Plan& plan) const {
  const Index blocks = mesh.blocks();
  // A halo that outgrows its buffers gets new ones, with a margin.
  return pool_.bytes_to_reserve(blocks * std::ssize(copies_)) +
         (plan.mark_halo ? mark_pool_.bytes_to_reserve(blocks) : 0) +
         (plan.halo_bytes > halo_bytes_ ? plan.halo_bytes * 3 / 2 - halo_bytes_ : 0);
}

void Stepper::release_copies(const mesh::Mesh& next) {
  for (std::size_t copy = 1; copy < copies_.size(); ++copy) copies_[copy].release(pool_);
  pool_.reserve(next.blocks() * std::ssize(copies_));
}

void Stepper::adopt(const mesh::Mesh& mesh, const Plan& plan, bool keeps_state) {
  if (!keeps_state) state().release(pool_);
  release_copies(mesh);
  for (std::size_t copy = keeps_state ? 1 : 0; copy < copies_.size(); ++copy) {
    copies_[copy].allocate(pool_, mesh.blocks());
  }
  halo_.assign(mesh, settings_.halo_shape(), plan.halo);
  halo_is_current_ = false;
  halo_bytes_ = std::max(halo_bytes_, plan.halo_bytes);
  first_leaf_ = mesh.first_leaf();
  if (!plan.mark_halo) return;
  mark_pool_.reserve(mesh.blocks());
  marks_.allocate(mark_pool_, mesh.blocks());
  mark_halo_.assign(mesh, mark_shape, *plan.mark_halo);
}

Stage Stepper::stage(int number) {
  const StagePlan& plan = stages_[number];
  const Problem& problem = settings_.problem;
  return {.in = halo_.view(copies_[plan.in]),
          .base = state().view(),
          .out = copies_[plan.out].view(),
          .level_fluxes = halo_.level_fluxes(),
          .weights = plan.weights,
          .reconstruction = plan.is_first_order ? Reconstruction::constant : problem.reconstruction,
          .scalars = problem.scalars,
          .floors = !problem.has_floors               ? Floors::none
                    : problem.corrects_to_first_order ? Floors::noted
                                                      : Floors::applied,
          .finds_step = number + 1 == std::ssize(stages_),
          .reporter = {clock(), number, first_leaf_, settings_.mesh.geometry.block_size}};
}

Survey Stepper::survey_of_state() {
  const Stage first = stage(0);
  return {first.in, halo_.blocks().all(), first.scalars, first.reporter};
}

void Stepper::queue_stage(const Stage& stage, const mesh::BlockField& in, bool fills_halo) {
  for (const Phase phase : {Phase::early, Phase::late}) {
    if (fills_halo) halo_.fill(in, phase);
    kernels_.average_level_fluxes(stage, halo_.level_faces()[phase].list);
    if (phase == Phase::late) halo_.exchange_fluxes();
    kernels_.update(stage, halo_.blocks()[phase].list);
  }
}

void Stepper::queue_step() {
  for (int number = 0; number < std::ssize(stages_); ++number) {
    queue_stage(stage(number), copies_[stages_[number].in], number > 0 || !halo_is_current_);
    if (settings_.problem.corrects_to_first_order) mend_stage(number);
  }
  halo_is_current_ = false;
}

/// Takes a stage again, with safe fluxes round the cells that it got wrong, until none is left.
/// Floors are the last resort, because they do not conserve.
void Stepper::mend_stage(int number) {
  constexpr int most_rounds = 8;
  enum : Index { sound, below_floors, unsound, earlier_failure };
  Stage again = stage(number);
  Survey marking = survey_of_state();
  marking.field = halo_.view(result_of(number));
  marking.marks = marks_.view();
  for (int round = 0; round <= most_rounds; ++round) {
    Clock now = download(clock())[0];
    const Index worst = ranks::max(now.failed_before(number)            ? earlier_failure
                                   : now.findings.failures[number] != 0 ? unsound
                                   : now.findings.needs_floors != 0     ? below_floors
                                                                        : sound);
    if (worst == sound || worst == earlier_failure) return;
    const bool is_last = worst == below_floors || round == most_rounds;
    if (is_last && !settings_.problem.has_floors) return;

    now.findings = {};
    upload(clock(), std::span(&now, 1));
    if (!is_last) {
      marking.keeps_marks = round > 0;
      kernels_.survey(marking);
      mark_halo_.fill(marks_);
      again.marks = mark_halo_.view(marks_);
    }
    if (is_last) again.floors = Floors::applied;
    queue_stage(again, copies_[stages_[number].in], false);
    if (is_last) return;
  }
}

void Stepper::turn_over() { std::swap(copies_[0], copies_[stages_.back().out]); }

void Stepper::fill_halo() {
  halo_.fill(state());
  halo_is_current_ = true;
}

}  // namespace keel::amr
