#include "keel/lattice/engine.hpp"

#include <fmt/core.h>

#include "keel/lattice/bench.hpp"

namespace keel::lattice {
namespace {

std::vector<BenchCase> bench_cases() {
  const int length = device().is_gpu ? 32 : 16;
  const BenchOptions defaults{.extents = {length, length, length, length}};
  const auto hop = [&](const std::string& name, Precision precision, int copies) {
    return BenchCase{fmt::format("{}, {}^4", name, length), "flop", [=] {
                       BenchOptions options = defaults;
                       options.solver.precision = precision;
                       Summary summary;
                       bench_hop(options, copies, summary);
                       const double seconds = summary.get<double>("seconds");
                       return Pace{1e9 * summary.get<double>("gflops") * seconds,
                                   summary.get<double>("bytes"), seconds};
                     }};
  };
  const auto solve = [=] {
    Summary summary;
    bench_solve(defaults, summary);
    return Pace{1, summary.get<double>("bytes"), summary.get<double>("seconds")};
  };
  return {hop("Wilson hop in double", Precision::full, 1),
          hop("16-slice hop in single", Precision::single, 16),
          {fmt::format("Wilson solve to 1e-10, {}^4", length), "solves", solve}};
}

}  // namespace

Engine engine() { return {.name = "lattice", .bench_cases = bench_cases}; }

}  // namespace keel::lattice
