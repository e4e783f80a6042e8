// Small kernels for the runtime's tests.
#pragma once

#include "keel/runtime/atomics.hpp"
#include "keel/runtime/launch.hpp"
#include "keel/runtime/view.hpp"

namespace keel::test {

struct AddIndex {
  View<double> values;
  KEEL_HD void operator()(Index i) const { values[i] += static_cast<double>(i); }
};

/// Counts the calls whose index is at least `from`.
struct CountFrom {
  Index from;
  View<Counter> count;
  KEEL_HD void operator()(Index i) const {
    if (i >= from) atomic_add(count[0], 1);
  }
};

/// Reverses each tile through scratch memory, which is wrong unless the barrier works.
struct ReverseTiles {
  static constexpr int team_size = 128;
  View<double> values;
  int length;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const View<double> tile = values.sub(team.tile() * length, length);
    const View<double> held = team.template scratch<double>();
    team.for_each(length, [&](int i) { held[i] = tile[i]; });
    team.barrier();
    team.for_each(length, [&](int i) { tile[i] = held[length - 1 - i]; });
  }
};

/// The sum of 1 / (i + 1)^2 for i below `count`.
double basel_sum(Index count);

/// Replaces each x by 1 / x + 1 / sqrt(x), in packs.
void apply_reciprocals(View<double> values);

}  // namespace keel::test
