#include "keel/amr/solver.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <set>

#include "keel/amr/profiles.hpp"
#include "keel/amr/unsound_cell.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

Index least_available_bytes() { return ranks::min(available_device_bytes()); }

/// The tree that a deck starts with. Refuses at once one whose fields alone could never fit.
mesh::Tree starting_tree(const Settings& settings, Index bytes_per_rank, int ranks) {
  const mesh::Geometry& geometry = settings.mesh.geometry;
  const double blocks = mesh::Tree::least_blocks(geometry, settings.mesh.regions);
  const double bytes =
      std::ceil(blocks / ranks) * static_cast<double>(Stepper::bytes_per_block(settings));
  // Below this, building the tree is quick, and gives the exact figure.
  constexpr double many_blocks = 1 << 18;
  if (blocks > many_blocks && bytes > static_cast<double>(bytes_per_rank)) {
    throw Error(Status::cannot_run,
                fmt::format("the mesh has at least {:.0f} blocks and needs at least {:.0f} bytes "
                            "on a rank, and {} ({} bytes) are available",
                            blocks, bytes, format_bytes(bytes_per_rank), bytes_per_rank),
                "Use more ranks or a smaller mesh.");
  }
  return {geometry, settings.mesh.regions};
}

}  // namespace

Solver::Solver(const Settings& settings, const std::optional<Resumption>& resumption)
    : settings_(settings),
      rules_(settings.time.rules),
      mesh_(mesh::Mesh(resumption
                           ? resumption->tree
                           : starting_tree(settings, least_available_bytes(), ranks::size()))),
      stepper_(settings),
      adapter_(settings,
               resumption ? resumption->merge_counts : std::vector<int>(mesh_.tree().size())),
      clock_(resumption ? resumption->clock : settings.time.start) {
  start_on(mesh_);
  if (resumption) {
    resumption->load(solution());
  } else {
    refine_to_profile();
  }
  survey();
  // A stage and a survey may round the same rate differently, and a restart must not.
  bool keeps_fastest = resumption && resumption->knows_fastest;
  if (resumption && resumption->owes_regrid && settings.mesh.is_adaptive) {
    queue_tags();
    if (auto next = adapter_.decide(mesh_)) {
      if (const auto reason = regrid(std::move(*next))) {
        throw Error(Status::cannot_run, "the run cannot go on, for " + *reason,
                    "The checkpoint is unchanged.");
      }
      keeps_fastest = false;
    }
  }
  if (!keeps_fastest) clock_.fastest = from_ordered_bits(clock_.findings.fastest);
  clock_.findings = {};
  clock_.choose_step(rules_);
}

void Solver::start_on(mesh::Mesh mesh) {
  const Stepper::Plan plan(settings_, mesh);
  const bool is_first = stepper_.pool().capacity() == 0;
  require_device_memory(
      is_first ? plan.device_bytes()
               : stepper_.bytes_to_adopt(mesh, plan) + plan.output_bytes - stream_.bytes_held(),
      fmt::format("{} mesh of {} blocks", is_first ? "the" : "refining to a", mesh.tree().size()),
      is_first ? "Use more ranks or a smaller mesh; `keel check` finds the fewest ranks that fit."
               : "Use more ranks, fewer levels or a less eager criterion.");
  adopt(std::move(mesh), plan, false);
}

void Solver::adopt(mesh::Mesh mesh, const Stepper::Plan& plan, bool keeps_state) {
  mesh_ = std::move(mesh);
  stepper_.adopt(mesh_, plan, keeps_state);
  replays_ = {};
  if (settings_.problem.dt_of_mesh) rules_.of_mesh = settings_.problem.dt_of_mesh(mesh_.tree());
}

void Solver::queue_tags() {
  stepper_.fill_halo();
  adapter_.queue_tags(mesh_, stepper_.halo().view(stepper_.state()));
}

void Solver::refine_to_profile() {
  set_to_profile(solution(), settings_.problem.initial);
  // Until a count of blocks comes again: criteria may split and merge the same blocks by turns.
  for (std::set<int> counts{mesh_.tree().size()}; settings_.mesh.is_adaptive;) {
    queue_tags();
    std::optional<mesh::Tree> next = adapter_.decide(mesh_);
    if (!next) return;
    const bool is_settled = !counts.insert(next->size()).second;
    adapter_.follow(mesh_.tree(), *next);
    start_on(mesh::Mesh(std::move(*next)));
    set_to_profile(solution(), settings_.problem.initial);
    if (is_settled) return;
  }
}

std::optional<std::string> Solver::advance(const Moment& horizon) {
  throw_if_stuck();
  clock_.pause_cycle = horizon.step;
  clock_.pause_time = horizon.time;
  clock_.is_paused = false;
  const bool needs_host =
      settings_.mesh.is_adaptive || ranks::size() > 1 || settings_.problem.corrects_to_first_order;
  while (!clock_.is_paused) {
    if (!needs_host) {
      queue_steps(horizon);
    } else if (auto reason = take_watched_step()) {
      return reason;
    }
  }
  return std::nullopt;
}

/// Queues as many steps as should reach the horizon. The clock makes any that pass it do nothing.
void Solver::queue_steps(const Moment& horizon) {
  const Index first = clock_.cycle;
  const double to_time = std::max(1.0, std::ceil((horizon.time - clock_.time) / clock_.dt));
  const auto steps =
      static_cast<Index>(std::min(to_time, static_cast<double>(horizon.step - first)));
  const auto turn_over = [&] {
    if (!stepper_.alternates()) return;
    stepper_.turn_over();
    parity_ ^= 1;
  };
  send_clock();
  for (Index step = 0; step < steps; ++step) {
    replays_[parity_].run([&] {
      stepper_.queue_step();
      for_each({.count = 1, .bytes = 2 * bytes_of<Clock>}, Tick{stepper_.clock(), rules_});
    });
    turn_over();
  }
  fetch_findings();
  if ((steps - (clock_.cycle - first)) % 2 != 0) turn_over();
  cell_steps_ += static_cast<double>(cells()) * static_cast<double>(clock_.cycle - first);
  throw_if_unsound(true);
}

/// One step, after which the host looks at the findings of all ranks and may change the mesh.
std::optional<std::string> Solver::take_watched_step() {
  send_clock();
  stepper_.queue_step();
  stepper_.turn_over();
  if (settings_.mesh.is_adaptive) queue_tags();
  fetch_findings();
  if (clock_.failed_before(most_stages)) stepper_.turn_over();
  throw_if_unsound(true);
  cell_steps_ += static_cast<double>(cells());

  std::optional<std::string> stop_reason;
  if (settings_.mesh.is_adaptive) {
    if (auto next = adapter_.decide(mesh_)) stop_reason = regrid(std::move(*next));
  }
  clock_.tick(rules_);
  return stop_reason;
}

std::optional<std::string> Solver::regrid(mesh::Tree tree) {
  mesh::Mesh next = mesh::Mesh(std::move(tree));
  const Stepper::Plan plan(settings_, next);
  const int components = settings_.problem.components.count;
  regridder_.plan(mesh_, next, components);
  const Index growth = stepper_.bytes_to_adopt(next, plan) + regridder_.bytes_to_run();
  // The checkpoint needs room too.
  const Index needed = growth + std::max<Index>(0, plan.output_bytes - stream_.bytes_held());
  const Index missing = ranks::max(needed > 0 ? needed - available_device_bytes() : 0);
  if (missing > 0) {
    owes_regrid_ = true;
    adapter_.take_back_decision();
    return fmt::format(
        "lack of memory: the next mesh, of {} blocks, needs {} more than a rank has, so use more "
        "ranks",
        next.tree().size(), format_bytes(missing));
  }

  stepper_.release_copies(next);
  regridder_.run(stepper_.state(), stepper_.halo(), stepper_.pool());
  adapter_.follow(mesh_.tree(), next.tree());
  adopt(std::move(next), plan, true);
  if (settings_.problem.dt_of_mesh) return std::nullopt;

  std::vector<int> children;
  for (int block = 0; block < mesh_.blocks(); ++block) {
    if (regridder_.origins()[block] == mesh::Regridder::is_child) children.push_back(block);
  }
  children_.assign(children);
  survey();
  return std::nullopt;
}

void Solver::survey() {
  clock_.findings = {};
  send_clock();
  settings_.problem.kernels->mend_children(stepper_.survey_of_state(), children_.view());
  settings_.problem.kernels->survey(stepper_.survey_of_state());
  fetch_findings();
  throw_if_unsound(false);
}

void Solver::send_clock() { upload(stepper_.clock(), std::span(&clock_, 1)); }

void Solver::fetch_findings() {
  clock_ = download(stepper_.clock())[0];
  Findings& found = clock_.findings;
  std::array all{found.fastest, found.failures[0], found.failures[1], found.failures[2]};
  ranks::max(all);
  found = {all[0], {all[1], all[2], all[3]}};
}

Index Solver::mended_cells() const { return ranks::sum(static_cast<Index>(clock_.mended_cells)); }

void Solver::throw_if_unsound(bool after_step) {
  for (int stage = 0; stage < most_stages; ++stage) {
    const Counter failure = clock_.findings.failures[stage];
    if (failure == 0) continue;
    throw_unsound_cell(settings_.problem, mesh_,
                       after_step ? stepper_.result_of(stage) : stepper_.state(),
                       static_cast<Index>(~failure), clock_, after_step);
  }
}

void Solver::throw_if_stuck() const {
  if (clock_.fault == StepFault::none) return;
  const bool is_small = clock_.fault == StepFault::too_small;
  throw Error(Status::solution_failed,
              fmt::format("the step size is {} at step {}, time {}, which is too {}", clock_.dt,
                          clock_.cycle, clock_.time, is_small ? "small" : "large"),
              is_small ? "Some signal has become very fast; look at the last dump, or lower dt_min."
                       : "If nothing moves, set tlim or dt_user; otherwise raise dt_max.");
}

}  // namespace keel::amr
