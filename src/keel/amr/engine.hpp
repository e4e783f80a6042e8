// The amr engine as its users call it. Everything here is collective, and needs a selected device.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "keel/amr/problem.hpp"
#include "keel/driver/engine.hpp"

namespace keel::amr {

/// The entry for a table of engines, which solves these laws.
Engine engine(const std::vector<LawReader>& laws = built_in_laws());

void run(const RunRequest& request, const std::vector<LawReader>& laws, Summary& summary);

/// Reports what a run on some ranks would need, without any field. Sets `fits` in the summary, and
/// returns the Error that the run would meet if it does not fit.
std::optional<Error> check(const RunRequest& request, const std::vector<LawReader>& laws, int ranks,
                           Index bytes_per_rank, Summary& summary);

/// Every key, as Markdown.
std::string key_reference(const std::vector<LawReader>& laws);

std::vector<BenchCase> bench_cases();

/// Draws a slice of a dump or a checkpoint. Call it on one rank.
void plot(const PlotRequest& request);

}  // namespace keel::amr
