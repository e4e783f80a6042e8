// What `keel check` says of memory, whatever the engine.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "keel/output/summary.hpp"
#include "keel/runtime/error.hpp"

namespace keel {

/// Prints one row of the table.
void say_row(const std::string& name, const std::string& value);

/// A run can be cut into `count` parts, each of which takes at least `bytes`.
struct Divisions {
  int count;
  Index bytes;
};

/// Prints the most that a rank needs and the fewest ranks that suffice, and sets them in the
/// summary. Returns the Error that a run would meet if it does not fit.
std::optional<Error> report_fit(Index needed, int ranks, std::optional<int> fewest,
                                Index bytes_per_rank, Summary& summary);

/// The same after a search, where `bytes_on(ranks)` is the most that a rank needs.
std::optional<Error> judge_fit(const std::function<Index(int)>& bytes_on, int ranks,
                               const Divisions& parts, Index bytes_per_rank, Summary& summary);

}  // namespace keel
