// Incompressible flow from IAMR's decks.
#pragma once

#include "keel/driver/engine.hpp"

namespace keel::flow {

/// Collective, on the selected device.
void run(const RunRequest& request, Summary& summary);

/// As Engine::check. The memory is an estimate.
std::optional<Error> check(const RunRequest& request, int ranks, Index bytes_per_rank,
                           Summary& summary);

std::vector<BenchCase> bench_cases();

Engine engine();

}  // namespace keel::flow
