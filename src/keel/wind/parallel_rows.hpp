// Set-up on all of the host's threads.
#pragma once

#include <omp.h>

#include "keel/wind/rows.hpp"

namespace keel::wind {

/// Cuts the numbers below `count` into a run for each thread. Returns `work(first, last)` of each.
template <class Work>
auto for_each_run(Index count, const Work& work) {
  constexpr Index least_per_thread = 2000;
  const Index runs = std::min<Index>(omp_get_max_threads(), count / least_per_thread + 1);
  std::vector<decltype(work(0, 0))> results(runs);
#pragma omp parallel for schedule(static) if (runs > 1)
  for (Index run = 0; run < runs; ++run) {
    results[run] =
        work(static_cast<int>(count * run / runs), static_cast<int>(count * (run + 1) / runs));
  }
  return results;
}

/// Joins the rows that `work(first, last)` makes on all threads.
template <class Work>
auto build_rows(Index count, const Work& work) {
  auto parts = for_each_run(count, work);
  for (std::size_t part = 1; part < parts.size(); ++part) {
    parts[0].append(parts[part]);
    parts[part] = {};
  }
  return std::move(parts[0]);
}

}  // namespace keel::wind
