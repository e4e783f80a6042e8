#include "keel/spectral/tools/engine.hpp"

#include <fmt/core.h>

#include "keel/runtime/device.hpp"
#include "keel/spectral/tools/benchmark.hpp"
#include "keel/spectral/tools/files.hpp"

namespace keel::spectral {
namespace {

BenchCase round_trips(int truncation, int fields, bool single_precision) {
  return {fmt::format("TCo{}, {} fields in {}", truncation, fields,
                      single_precision ? "single" : "double"),
          "round trips", [=] {
            Summary summary;
            run_benchmark({.truncation = truncation,
                           .single_precision = single_precision,
                           .steps = 5,
                           .warm_up_steps = 1,
                           .levels = fields,
                           .scalars_only = true},
                          summary);
            return Pace{1.0 * fields, summary.get<double>("bytes_per_step"),
                        summary.get<double>("seconds_per_step")};
          }};
}

std::vector<BenchCase> bench_cases() {
  const int truncation = device().is_gpu ? 639 : 159;
  return {round_trips(truncation, 137, false), round_trips(truncation, 137, true)};
}

}  // namespace

Engine engine() {
  return {.name = "spectral", .owns_file = is_field_file, .plot = plot, .bench_cases = bench_cases};
}

}  // namespace keel::spectral
