// Markov chains of gauge fields that checkpoint and resume: what `keel lattice generate` runs.
#pragma once

#include <filesystem>
#include <string>

#include "keel/lattice/hmc.hpp"
#include "keel/output/summary.hpp"

namespace keel::lattice {

/// Everything on which the chain's fields depend. A checkpoint records it.
struct ChainSettings {
  bool use_hmc = false;
  HmcSettings hmc;           ///< The heat bath takes beta from here too.
  int overrelaxations = 4;   ///< After each heat-bath sweep.
  int thermalisations = 10;  ///< Updates left out of the means; HMC accepts them all.
  /// By default it follows from the other settings and the start, so that different chains share
  /// no random numbers.
  std::optional<std::uint64_t> seed;

  /// As the options of `keel lattice generate`.
  std::string describe() const;
};

struct ChainRun {
  enum class Start { hot, cold, tepid, file };

  std::optional<Int4> extents;  ///< A file brings its own.
  std::optional<Int4> split;
  Start start = Start::hot;
  std::filesystem::path start_file;
  bool resume = false;  ///< Goes on with the chain that wrote `start_file`, instead of a new one.
  int updates = 10;     ///< The chain ends after the thermalisations and this many more.
  int counts_from = 0;  ///< Or after this update, if it is later: Grid's --StartingTrajectory.
  std::filesystem::path prefix = "ckpoint_lat";  ///< Update n is saved as <prefix>.<n>.
  int save_every = 10;                           ///< 0 saves only the last field.
  bool overwrite = false;
  std::optional<double> wall_seconds;
};

/// Runs to the end, or until a signal or the wall time, and saves the last field. Collective.
void run_chain(ChainSettings settings, const ChainRun& run, Summary& summary);

/// ChainSettings::describe() of the chain that wrote a file. Empty if another program did.
std::string recorded_options(const std::filesystem::path& checkpoint);

struct Estimate {
  double mean;
  double error;  ///< NaN for fewer than two values.
};

/// The error comes from the means of at most 20 blocks, which allows for shorter autocorrelations.
Estimate estimate_mean(const std::vector<double>& series);

}  // namespace keel::lattice
