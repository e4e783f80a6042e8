#pragma once

#include <filesystem>

#include "keel/flow/sampling.hpp"
#include "keel/flow/solver.hpp"

namespace keel::flow {

/// Writes the deck's plotted fields on the levels of the block tree. Under finer blocks, a level
/// holds their mean over the fluid. Collective.
void write_plot(const std::filesystem::path& folder, Solver& solver, Sampler& sampler);

}  // namespace keel::flow
