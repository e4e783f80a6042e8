// The loop of every time-stepping engine: limits, signals, output schedule, progress and timing.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "keel/driver/run_request.hpp"
#include "keel/driver/stop_request.hpp"
#include "keel/output/summary.hpp"

namespace keel {

struct Moment {
  Index step = 0;
  double time = 0;
};

/// When one kind of file is written.
struct Schedule {
  double interval;  ///< Of simulated time; 0 means every step.
  double next_time;
  Index next_number = 0;
  int digits = 5;
  bool labels_final = true;  ///< The last file is called "final" instead of getting a number.
  bool is_checkpoint = false;
  bool on_request_only = false;  ///< Written only on an early stop, or for output_now.

  bool labels_by_step = false;  ///< Files are numbered by the step, not one after another.
  Index step_interval = 0;      ///< Also due every so many steps, if above 0,
  Index first_step = 0;         ///< from this one on.
  /// Rows of a time series, to which a stop, output_now or a restart must add none.
  bool is_regular = false;
  bool is_due_at_end = true;

  /// Files numbered by their step: every `steps` steps, and after each step that reaches a multiple
  /// of `time`. An interval of 0 or less is off. The first state is written if either is on, and
  /// the last always. A restart needs only its own `start` to go on as the whole run would have.
  static Schedule by_step(Index steps, double time, const Moment& start);
};

class Simulation {
 public:
  virtual ~Simulation() = default;

  virtual Moment now() const = 0;

  /// Takes at least one step, and none after the step or the time of `horizon` is reached.
  /// Returns the reason, if the run cannot go on but its state is good and can be saved.
  virtual std::optional<std::string> advance(const Moment& horizon) = 0;

  /// Why the run is complete before its limits, such as "the flow is steady". The same on all
  /// ranks, and asked after each advance().
  virtual std::optional<std::string> end_reason() const { return std::nullopt; }

  /// The cells updated so far, each counted once per step.
  virtual double cell_steps() const = 0;

  /// A short line on the state, for the progress display.
  virtual std::string status() const = 0;

  virtual std::vector<Schedule>& schedules() = 0;

  /// Writes the file of one schedule and returns its path.
  virtual std::filesystem::path write(std::size_t schedule, const std::string& label) = 0;

  /// Called once, before the last files are written, unless the run stops early.
  virtual void conclude() = 0;
};

struct RunLimits {
  Moment end;
  bool is_restart = false;  ///< The files of the first moment exist already.
  Index rate_from_step = 0;
  bool shows_progress = true;
};

/// Runs to the end or to a stop request, and says in the summary how far and how fast it went.
/// Returns the cell steps per second since `rate_from_step`, output included.
double drive(Simulation& simulation, const RunLimits& limits, const StopRequest& stop,
             const std::filesystem::path& output_folder, Summary& summary);

}  // namespace keel
