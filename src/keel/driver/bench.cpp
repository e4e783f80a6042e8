#include "keel/driver/bench.hpp"

#include <fmt/core.h>

#include <map>

#include "keel/output/console.hpp"
#include "keel/runtime/error.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel {

BenchCase deck_case(const std::string& name,
                    const std::function<void(const RunRequest&, Summary&)>& run,
                    const std::string& deck_text, const std::vector<std::string>& overrides,
                    const std::string& unit) {
  return {name, unit, [=] {
            Summary summary;
            run({.deck = "bench", .overrides = overrides, .deck_text = deck_text}, summary);
            if (!summary.get<bool>("finished")) {
              throw Error(Status::failed,
                          fmt::format("the benchmark was stopped by {}",
                                      summary.get<std::string>("stop_reason")),
                          "The checkpoint that it left in this folder can be deleted.");
            }
            return Pace{summary.get<double>("cells_per_step"),
                        summary.get<double>("bytes_per_step"),
                        summary.get<double>("seconds_per_step")};
          }};
}

void run_bench(const std::vector<BenchCase>& cases, Summary& summary) {
  // Ranks that share memory measure at once, and so each find their share.
  ranks::barrier();
  double ceiling = measure_copy_bandwidth();
  ranks::sum(std::span(&ceiling, 1));
  summary.end_setup();
  say(
      fmt::format("The ceiling is a copy, which moves {:.0f} GB/s here. A case's share counts the "
                  "bytes that its kernels must move.\n",
                  ceiling / 1e9));
  say(fmt::format("{:<44}{:>10}{:>11} {:<14}{:>8}{:>13}", "case", "ms each", "rate", "", "share",
                  "peak memory"));

  std::vector<std::string> names;
  std::vector<std::string> units;
  std::map<std::string, std::vector<double>> columns;
  for (const BenchCase& item : cases) {
    Pace pace{};
    Index peak = 0;
    try {
      const Quiet quiet;
      peak = ranks::max(peak_device_bytes_during([&] { pace = item.measure(); }));
    } catch (const Error& error) {
      // Other ranks need not have met the same error.
      if (error.status() != Status::cannot_run || ranks::size() > 1) throw;
      say(fmt::format("{:<44}cannot run here:\n{}", item.name, error.what()));
      continue;
    }
    const double share = pace.bytes / pace.seconds / ceiling;
    say(fmt::format("{:<44}{:10.3f}{:11.2e} {:<14}{:7.0f}%{:>13}", item.name, 1e3 * pace.seconds,
                    pace.work / pace.seconds, item.unit + "/s", 100 * share, format_bytes(peak)));
    names.push_back(item.name);
    units.push_back(item.unit);
    columns["seconds"].push_back(pace.seconds);
    columns["rates"].push_back(pace.work / pace.seconds);
    columns["shares_of_ceiling"].push_back(share);
    columns["peak_bytes"].push_back(static_cast<double>(peak));
  }
  if (names.empty())
    throw Error(Status::cannot_run, "no case can run here",
                "Free some memory, or choose another device.");
  summary.set("copy_bytes_per_second", ceiling);
  summary.set("cases", names);
  summary.set("units", units);
  for (const auto& [key, column] : columns) summary.set(key, column);
}

}  // namespace keel
