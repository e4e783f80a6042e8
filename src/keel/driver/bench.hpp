// `keel bench`: each engine's cases, against what this machine's memory allows.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "keel/driver/run_request.hpp"
#include "keel/output/summary.hpp"

namespace keel {

/// What one repetition of a case does and takes.
struct Pace {
  double work;   ///< On all ranks, in the case's unit.
  double bytes;  ///< That the kernels of all ranks say they must move.
  double seconds;
};

struct BenchCase {
  std::string name;
  std::string unit;               ///< Of work, such as "cell steps".
  std::function<Pace()> measure;  ///< Collective. What it prints is not shown.
};

/// A case that runs a deck, which should write no files, and times its steps after the first.
BenchCase deck_case(const std::string& name,
                    const std::function<void(const RunRequest&, Summary&)>& run,
                    const std::string& deck_text, const std::vector<std::string>& overrides,
                    const std::string& unit = "cell steps");

/// Prints a row for each case, and sets the summary's columns. A case that does not fit in memory
/// is passed over. Collective.
void run_bench(const std::vector<BenchCase>& cases, Summary& summary);

}  // namespace keel
