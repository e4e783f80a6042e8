// The wind engine as its users call it. All of it is collective.
#pragma once

#include "keel/driver/engine.hpp"

namespace keel::wind {

Engine engine();

/// Needs a selected device.
void run(const RunRequest& request, Summary& summary);

/// Reports what a run on some ranks would need. Returns the Error that it would meet if it does not
/// fit.
std::optional<Error> check(const RunRequest& request, int ranks, Index bytes_per_rank,
                           Summary& summary);

/// Every key, as Markdown.
std::string key_reference();

/// Draws a slice of the last record of an Exodus II file. Call it on one rank.
void plot(const PlotRequest& request);

std::vector<BenchCase> bench_cases();

}  // namespace keel::wind
