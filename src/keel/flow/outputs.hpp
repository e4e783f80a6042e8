#pragma once

#include <deque>
#include <functional>

#include "keel/flow/input.hpp"
#include "keel/flow/sampling.hpp"
#include "keel/flow/solver.hpp"
#include "keel/output/text_series.hpp"

namespace keel::flow {

/// Fails before the run if its files could not be written, or would replace its input. Collective.
void prepare_outputs(const Settings& settings, const RunRequest& request);

/// All that a run writes: plotfiles, checkpoints, forces, probes and printed totals.
class Outputs {
 public:
  /// The solver has started or resumed. Collective.
  Outputs(const Input& input, std::filesystem::path folder, Solver& solver);

  std::vector<Schedule>& schedules() { return schedules_; }

  /// Returns the path of the file, if it is one of a series. Collective.
  std::filesystem::path write(std::size_t schedule, const std::string& label) {
    return writers_[schedule](label);
  }

  /// Writes the rows that the tables still hold. Collective.
  void flush();

 private:
  using Write = std::function<void(const std::filesystem::path&)>;

  Schedule& add_series(const FileSeries& series, const Write& write);
  void add_rows(Index interval, const std::function<void()>& add_row);
  /// `has_moved` says that the columns are of other points than before the restart.
  void add_table(const TimeSeries& series, const std::vector<std::string>& columns, bool has_moved,
                 const std::function<std::vector<double>()>& values);
  void add_forces(const OutputSettings& earlier);
  void add_probes(const OutputSettings& earlier);
  Moment now() const { return {solver_.clock().step, solver_.clock().time}; }

  const Settings& settings_;
  std::filesystem::path folder_;
  Solver& solver_;
  Moment start_;
  Sampler sampler_;
  std::deque<TextSeries> tables_;
  std::vector<Schedule> schedules_;
  std::vector<std::function<std::filesystem::path(const std::string&)>> writers_;
};

}  // namespace keel::flow
