#include "keel/driver/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "keel/output/console.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel {
namespace {

/// Halos only add to what the parts need, so the search starts where the parts alone fit.
std::optional<int> fewest_ranks(const std::function<Index(int)>& bytes_on, const Divisions& parts,
                                Index bytes_per_rank) {
  if (parts.bytes > bytes_per_rank) return std::nullopt;
  int too_few = static_cast<int>(ceil_div<Index>(parts.count, bytes_per_rank / parts.bytes)) - 1;
  int enough = too_few + 1;
  for (int stride = 1; bytes_on(enough) > bytes_per_rank; stride *= 2) {
    if (enough == parts.count) return std::nullopt;
    too_few = std::exchange(enough, std::min(parts.count, enough + stride));
  }
  while (enough - too_few > 1) {
    const int middle = (too_few + enough) / 2;
    (bytes_on(middle) <= bytes_per_rank ? enough : too_few) = middle;
  }
  return enough;
}

}  // namespace

void say_row(const std::string& name, const std::string& value) {
  say(fmt::format("{:<19}{}", name, value));
}

std::optional<Error> judge_fit(const std::function<Index(int)>& bytes_on, int ranks,
                               const Divisions& parts, Index bytes_per_rank, Summary& summary) {
  const Index needed = bytes_on(ranks);
  return report_fit(needed, ranks, fewest_ranks(bytes_on, parts, bytes_per_rank), bytes_per_rank,
                    summary);
}

std::optional<Error> report_fit(Index needed, int ranks, std::optional<int> fewest,
                                Index bytes_per_rank, Summary& summary) {
  say_row("memory per rank",
          fmt::format("{} of {}", format_bytes(needed), format_bytes(bytes_per_rank)));
  say_row("fewest ranks", fewest ? std::to_string(*fewest) : "none: a block does not fit");
  summary.end_setup();
  summary.set("ranks", Index{ranks});
  summary.set("device_bytes_per_rank", needed);
  summary.set("fits", needed <= bytes_per_rank);
  if (fewest) summary.set("fewest_ranks", Index{*fewest});
  if (needed <= bytes_per_rank) return std::nullopt;
  return Error(
      Status::cannot_run,
      fmt::format("the run needs {} ({} bytes) on a rank, and {} ({} bytes) are available",
                  format_bytes(needed), needed, format_bytes(bytes_per_rank), bytes_per_rank),
      fewest ? fmt::format("Use at least {} ranks.", *fewest) : "Use smaller blocks.");
}

}  // namespace keel
