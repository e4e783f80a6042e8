// Times and checks the transforms, with the options and timing lines of ectrans-benchmark.
#pragma once

#include <string>

#include "keel/output/summary.hpp"
#include "keel/spectral/fields.hpp"

namespace keel::spectral {

struct BenchmarkOptions {
  int truncation = 79;
  std::string grid;  ///< Empty for the cubic octahedral grid of the truncation.
  bool single_precision = false;
  int steps = 10;
  int warm_up_steps = 3;
  int levels = 1;
  int variables = 1;  ///< Scalars on each level.
  bool scalars_only =
      false;  ///< Otherwise there are also winds on each level, and a surface field.
  Extras extras;
  Index nproma = 0;  ///< 0 for one block.
  int batch = 0;
  bool host_arrays = false;
  bool pinned = true;
  bool print_norms = false;
  double tolerance = 0;  ///< In machine epsilons. With 0 the error is printed but not judged.
};

/// Throws an Error with Status::solution_failed if the check passes the tolerance.
void run_benchmark(const BenchmarkOptions& options, Summary& summary);

}  // namespace keel::spectral
