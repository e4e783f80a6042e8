#include "keel/flow/solver.hpp"

#include <fmt/core.h>

#include "keel/flow/body_checks.hpp"
#include "keel/flow/cell_updates.hpp"
#include "keel/flow/initial_state.hpp"
#include "keel/flow/layout.hpp"
#include "keel/flow/needs.hpp"
#include "keel/flow/refinement.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {

Solver::Solver(const Settings& settings, const Int3& block_size)
    : settings_(settings), grid_(settings, block_size), stepper_(grid_), tagger_(grid_) {}

void Solver::require_room_for(const mesh::Mesh& mesh, Index needed) const {
  const mesh::Tree& tree = mesh.tree();
  if (tree.size() < ranks::size()) throw too_few_blocks(tree.size(), ranks::size());

  require_device_memory(
      std::max<Index>(0, needed - device_bytes_in_use()),
      fmt::format("a mesh of {} cells", tree.size() * grid_.geometry().cells_per_block()),
      "Use more ranks, fewer cells or fewer levels; keel check gives the figures.");
}

void Solver::take_mesh(const mesh::Mesh& mesh) {
  require_room_for(mesh, run_bytes(settings_, mesh.tree(), ranks::size()));
  grid_.assign(mesh);
  stepper_.assign();
}

std::optional<mesh::Tree> Solver::wanted_tree(double time, bool may_merge) {
  if (settings_.refinement.max_level == 0) return std::nullopt;
  return adapted_tree(grid_.mesh(), settings_, grid_.walls(), tagger_.tag(quantities(), time),
                      may_merge);
}

void Solver::start() {
  clock_ = {.time = settings_.time.start_time, .earlier_limit = HUGE_VAL};
  for (std::optional<mesh::Tree> tree = static_tree(grid_.geometry(), settings_, grid_.walls());
       tree;) {
    take_mesh(mesh::Mesh(std::move(*tree)));
    set_initial_state(grid_);
    grid_.sides().set_times(clock_.time, clock_.time);
    grid_.state().fill_halo();
    tree = wanted_tree(clock_.time, false);
  }
  if (totals().volume == 0) throw no_fluid(settings_.body);
  inspect_body(settings_, grid_.mesh(), grid_.walls());
  if (const Extremes initial = stepper_.survey().extremes(false); initial.unsound != 0) {
    throw Error(
        Status::bad_input, "in the initial state, " + stepper_.survey().describe_unsound(initial),
        "Values must be finite, and density and temperature positive. Check the prob.* keys.");
  }
  stepper_.project_initial_state(clock_.time);

  const double dt = std::min(next_dt(grid_, stepper_.extremes(), clock_),
                             settings_.time.end_after({0, clock_.time}).time - clock_.time);
  for (int pass = 0; pass < settings_.method.initial_iterations && dt > 0; ++pass) {
    stepper_.iterate_pressure(clock_.time, dt * static_cast<double>(ticks_per_substep()) /
                                               static_cast<double>(ticks_per_step()));
  }
  stepper_.adopt_state(clock_.time);
}

void Solver::resume(const mesh::Mesh& mesh, const Clock& clock, const std::function<void()>& fill) {
  clock_ = clock;
  take_mesh(mesh);
  fill();
  stepper_.adopt_state(clock_.time);
}

Index Solver::ticks_per_step() const {
  return settings_.refinement.subcycles ? Index{1} << finest_tree_level(settings_.refinement) : 1;
}

Index Solver::ticks_per_substep() const {
  return std::max<Index>(1, ticks_per_step() >> grid_.finest_level());
}

/// As often as IAMR would rebuild any of the levels that exist, or make the next.
bool Solver::is_regrid_due(Index tick) const {
  const Refinement& refinement = settings_.refinement;
  const Index now = clock_.step * ticks_per_step() + tick;
  for (int level = 0;
       level < refinement.max_level && tree_level(refinement, level) <= grid_.finest_level();
       ++level) {
    const Index period = refinement.regrid_intervals[level] *
                         std::max<Index>(1, ticks_per_step() >> tree_level(refinement, level));
    if (period > 0 && now > 0 && now % period == 0) return true;
  }
  return false;
}

void Solver::regrid(double time) {
  std::optional<mesh::Tree> tree = wanted_tree(time, true);
  if (!tree || tree->size() < ranks::size()) return;
  const mesh::Mesh mesh(std::move(*tree));
  require_room_for(mesh, field_bytes(settings_, mesh));
  grid_.regrid(mesh);
  stepper_.assign();
  stepper_.adopt_state(time);
}

void Solver::step(double end_time) {
  const TimeSettings& time = settings_.time;
  stepper_.equations().set_occasion(
      fmt::format("in step {}, from time {}", clock_.step + 1, clock_.time));
  if (is_regrid_due(0)) regrid(clock_.time);
  clock_.dt = next_dt(grid_, stepper_.extremes(), clock_);
  const double dt = step_towards(end_time - clock_.time, clock_.dt);
  const bool is_last = dt == end_time - clock_.time;
  const double tick_length = dt / static_cast<double>(ticks_per_step());

  double change = 0;
  for (Index tick = 0; tick < ticks_per_step();) {
    const double now = clock_.time + static_cast<double>(tick) * tick_length;
    if (tick > 0 && is_regrid_due(tick)) regrid(now);
    const Index ticks = ticks_per_substep() - tick % ticks_per_substep();
    const Extremes before = stepper_.extremes();
    stepper_.step(now, static_cast<double>(ticks) * tick_length);
    clock_.earlier_limit = advective_limit(grid_, before);
    change += stepper_.extremes().speed_change;
    tick += ticks;
  }
  clock_.time = is_last ? end_time : clock_.time + dt;
  ++clock_.step;
  const bool awaits_inflow = grid_.sides().depend_on_time() && is_still(stepper_.extremes());
  is_steady_ = time.steady_tolerance && !awaits_inflow && change < *time.steady_tolerance;

  if (const Index interval = settings_.output.average_interval; interval > 0) {
    clock_.unaveraged_time += dt;
    if (clock_.step % interval != 0) return;
    clock_.averaged_time += clock_.unaveraged_time;
    add_to_averages(grid_, std::exchange(clock_.unaveraged_time, 0), clock_.averaged_time);
  }
}

}  // namespace keel::flow
