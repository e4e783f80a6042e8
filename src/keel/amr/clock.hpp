// Time and the step size live on the device, so that the host can queue many steps without waiting.
#pragma once

#include <cfloat>

#include "keel/runtime/array.hpp"
#include "keel/runtime/atomics.hpp"
#include "keel/runtime/math.hpp"
#include "keel/runtime/view.hpp"

namespace keel::amr {

inline constexpr int most_stages = 3;

/// How the next step size is chosen. The names are those of the deck's keys, less "dt_".
struct StepRules {
  double end_time = HUGE_VAL;
  double cfl = 1;
  double of_mesh = HUGE_VAL;  ///< A limit that depends on the mesh but not on the state.
  double factor = 2;
  double init = HUGE_VAL;
  bool init_force = false;
  double user = HUGE_VAL;
  double force = 0;
  double floor = 0;
  double ceil = HUGE_VAL;
  double least = DBL_MIN;
  double most = DBL_MAX;
  Index least_cycle_limit = 10;
  Index most_cycle_limit = 1;
};

/// What the kernels of a step found. Each entry is a maximum, over cells and then over ranks.
struct Findings {
  Counter fastest = 0;  ///< The ordered bits of the largest crossing rate.
  /// For each stage, 0, or the complement of the number of the first cell that is not sound.
  Array<Counter, most_stages> failures{};
  Counter needs_floors = 0;  ///< 1 if a stage that only noted floors met one.
};

enum class StepFault { none, too_small, too_large };

struct Clock {
  double time = 0;
  double dt = 0;
  Index cycle = 0;

  // What chose `dt`, which a restart needs to choose it again.
  double previous_dt = HUGE_VAL;
  double fastest = 0;

  Findings findings;
  Counter mended_cells = 0;
  Index small_steps = 0;
  Index large_steps = 0;
  StepFault fault = StepFault::none;

  // Steps that are queued past either of these do nothing.
  double pause_time = HUGE_VAL;
  Index pause_cycle = 0;
  bool is_paused = false;

  KEEL_INLINE bool failed_before(int stage) const {
    bool failed = false;
    KEEL_UNROLL
    for (int s = 0; s < most_stages; ++s) failed |= s < stage && findings.failures[s] != 0;
    return failed;
  }

  KEEL_INLINE bool skips(int stage) const { return is_paused || failed_before(stage); }

  KEEL_HD void choose_step(const StepRules& rules) {
    dt = min(min(rules.factor * previous_dt, rules.cfl / fastest), min(rules.of_mesh, rules.user));
    if (cycle == 0) dt = min(dt, rules.init);
    dt = min(max(dt, rules.floor), rules.ceil);
    if (rules.force > 0) dt = rules.force;
    if (cycle == 0 && rules.init_force && rules.init < DBL_MAX) dt = rules.init;
    if (time >= rules.end_time) return;

    small_steps = dt <= rules.least || time + dt == time ? small_steps + 1 : 0;
    if (rules.end_time - time < dt) dt = rules.end_time - time;
    large_steps = dt >= rules.most ? large_steps + 1 : 0;
    if (small_steps >= rules.least_cycle_limit) fault = StepFault::too_small;
    if (large_steps >= rules.most_cycle_limit) fault = StepFault::too_large;
  }

  /// Ends a step whose findings are complete.
  KEEL_HD void tick(const StepRules& rules) {
    is_paused = skips(most_stages);
    if (is_paused) return;
    time += dt;
    ++cycle;
    previous_dt = dt;
    fastest = from_ordered_bits(findings.fastest);
    findings = {};
    choose_step(rules);
    is_paused = time >= pause_time || cycle >= pause_cycle || fault != StepFault::none;
  }
};

struct Tick {
  View<Clock> clock;
  StepRules rules;

  KEEL_HD void operator()(Index /*only*/) const { clock[0].tick(rules); }
};

}  // namespace keel::amr
