#include "keel/driver/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <functional>
#include <limits>
#include <utility>

#include "keel/output/console.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel {
namespace {

enum class Occasion { routine, requested, stop, end };

/// The first multiple of `interval` that `time` has not reached. A sum of steps that misses a
/// multiple only by rounding counts as reaching it.
double next_multiple(double time, double interval) {
  constexpr double slack = 1e-9;
  const double next = (std::floor(time / interval + slack) + 1 - slack) * interval;
  return next > time ? next : next + interval;
}

/// The first step, from `step` on, that is due by the schedule's step interval.
Index first_due_step(const Schedule& schedule, Index step) {
  if (schedule.step_interval <= 0) return std::numeric_limits<Index>::max();
  return schedule.first_step +
         round_up(std::max<Index>(0, step - schedule.first_step), schedule.step_interval);
}

class Driver {
 public:
  Driver(Simulation& simulation, const RunLimits& limits, std::filesystem::path output_folder)
      : simulation_(simulation),
        limits_(limits),
        output_folder_(std::move(output_folder)),
        start_(simulation.now()),
        written_steps_(simulation.schedules().size()) {}

  double run(const StopRequest& stop, Summary& summary) {
    std::optional<std::string> stop_reason;
    if (limits_.is_restart && is_finished()) {
      say("Note: the checkpoint is at the end of its run, so no step is taken. To go on, raise the "
          "deck's limit on steps or time.");
    }
    if (!limits_.is_restart && !is_finished()) write_outputs(Occasion::routine);
    while (!is_finished() && !stop_reason) {
      stop_reason = take_steps();
      if (is_finished()) break;
      write_outputs(Occasion::routine);
      if (take_output_request()) write_outputs(Occasion::requested);
      if (!stop_reason) stop_reason = stop.reason();
      if (limits_.shows_progress) progress_.update(fraction_done(), simulation_.status());
    }
    if (is_finished()) attempt([&] { simulation_.conclude(); });
    write_outputs(is_finished() ? Occasion::end : Occasion::stop);
    const double rate = (simulation_.cell_steps() - uncounted_cell_steps_) / rate_watch_.seconds();

    const Moment now = simulation_.now();
    if (is_finished()) {
      const std::optional<std::string> reason = simulation_.end_reason();
      say(fmt::format("Finished at step {}, time {}{}.", now.step, now.time,
                      reason ? ": " + *reason : ""));
      if (reason) summary.set("end_reason", *reason);
    } else {
      say(fmt::format("Stopped at step {}, time {}, by {}.\n{}", now.step, now.time, *stop_reason,
                      how_to_continue()));
      summary.set("stop_reason", *stop_reason);
    }
    summary.set("steps", now.step);
    summary.set("time", now.time);
    summary.set("finished", is_finished());
    summary.set("seconds_per_step", seconds_per_step_);
    summary.set("cells_per_step",
                per_later_step(simulation_.cell_steps() - first_step_.cell_steps));
    summary.set("bytes_per_step", per_later_step(launched_bytes() - first_step_.bytes));
    return rate;
  }

 private:
  bool is_finished() const {
    const Moment now = simulation_.now();
    return now.step >= limits_.end.step || now.time >= limits_.end.time || simulation_.end_reason();
  }

  double per_later_step(double total) const {
    const Index steps = simulation_.now().step - start_.step - 1;
    return steps > 0 ? total / static_cast<double>(steps) : 0;
  }

  double fraction_done() const {
    const Moment now = simulation_.now();
    const bool counts_steps = limits_.end.step < std::numeric_limits<Index>::max();
    const double by_steps = static_cast<double>(now.step - start_.step) /
                            static_cast<double>(limits_.end.step - start_.step);
    const double by_time = (now.time - start_.time) / (limits_.end.time - start_.time);
    return std::max(counts_steps ? by_steps : 0, by_time);
  }

  /// As far as the next output, but not so far that a signal or the progress display must wait.
  Moment horizon() const {
    constexpr double seconds_per_batch = 0.1;
    const Index step = simulation_.now().step;
    const double affordable = step == start_.step ? 1 : seconds_per_batch / latest_step_seconds_;
    Moment limit{step + static_cast<Index>(std::clamp(affordable, 1.0, 1e4)), limits_.end.time};
    limit.step = std::min(limit.step, limits_.end.step);
    if (step < limits_.rate_from_step) limit.step = std::min(limit.step, limits_.rate_from_step);
    for (const Schedule& schedule : simulation_.schedules()) {
      if (schedule.on_request_only) continue;
      limit.time = std::min(limit.time, schedule.next_time);
      limit.step = std::min(limit.step, first_due_step(schedule, step + 1));
    }
    return limit;
  }

  std::optional<std::string> take_steps() {
    const Index before = simulation_.now().step;
    if (before == limits_.rate_from_step && before > start_.step) {
      rate_watch_ = {};
      uncounted_cell_steps_ = simulation_.cell_steps();
    }
    const Stopwatch watch;
    std::optional<std::string> stop_reason = simulation_.advance(horizon());
    const double seconds = ranks::max(watch.seconds());
    const Index after = simulation_.now().step;
    latest_step_seconds_ = seconds / static_cast<double>(after - before);
    if (before == start_.step) first_step_ = {simulation_.cell_steps(), launched_bytes()};
    if (before > start_.step) stepping_seconds_ += seconds;
    seconds_per_step_ = before > start_.step
                            ? stepping_seconds_ / static_cast<double>(after - start_.step - 1)
                            : seconds;
    return stop_reason;
  }

  /// Whether the user has created a file named output_now, here or among the outputs.
  bool take_output_request() const {
    Index found = 0;
    for (const auto& folder : {output_folder_, std::filesystem::path(".")}) {
      std::error_code absent;
      if (ranks::is_root() && std::filesystem::remove(folder / "output_now", absent)) found = 1;
    }
    return ranks::max(found) != 0;
  }

  /// The label of the file that a schedule writes on this occasion, if any. Moves the schedule on.
  std::optional<std::string> claim_label(Schedule& schedule, Occasion occasion) const {
    if (occasion == Occasion::requested) return "now";
    if (schedule.on_request_only && occasion != Occasion::stop) return std::nullopt;
    const bool is_due = occasion != Occasion::stop && simulation_.now().time >= schedule.next_time;
    if (occasion == Occasion::routine && !is_due) return std::nullopt;
    if (is_due) schedule.next_time += schedule.interval;
    if (occasion != Occasion::routine && schedule.labels_final) return "final";
    return fmt::format("{:0{}}", schedule.next_number++, schedule.digits);
  }

  /// The same for a schedule that numbers its files by step, and so writes each step at most once.
  std::optional<std::string> claim_step_label(std::size_t number, Occasion occasion) {
    Schedule& schedule = simulation_.schedules()[number];
    const auto [step, time] = simulation_.now();
    bool is_due = first_due_step(schedule, step) == step;
    if (std::isfinite(schedule.interval)) {
      is_due = is_due || step == start_.step || time >= schedule.next_time;
      schedule.next_time = next_multiple(time, schedule.interval);
    }
    if (occasion == Occasion::end)
      is_due = is_due || (schedule.is_due_at_end && step >= schedule.first_step);
    const bool is_asked_for =
        !schedule.is_regular && (occasion == Occasion::requested || occasion == Occasion::stop);
    if (!is_asked_for && (schedule.on_request_only || !is_due)) return std::nullopt;
    if (schedule.is_regular && limits_.is_restart && step == start_.step) return std::nullopt;
    if (std::exchange(written_steps_[number], step) == step) return std::nullopt;
    return fmt::format("{:0{}}", step, schedule.digits);
  }

  std::optional<std::string> claim(std::size_t number, Occasion occasion) {
    Schedule& schedule = simulation_.schedules()[number];
    return schedule.labels_by_step ? claim_step_label(number, occasion)
                                   : claim_label(schedule, occasion);
  }

  /// Puts off a failure until the state is saved, unless the ranks may no longer be in step.
  bool attempt(const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (...) {
      if (!ranks::all_threw() || current_error().status() == Status::solution_failed) throw;
      if (!failure_) failure_ = std::current_exception();
      return false;
    }
  }

  /// Checkpoints go last, so that the files they record as written really are. On a stop they go
  /// first, while there is still time and room for them.
  void write_outputs(Occasion occasion) {
    std::vector<Schedule>& schedules = simulation_.schedules();
    const std::vector<Schedule> before = schedules;
    std::vector<std::optional<std::string>> labels;
    labels.reserve(schedules.size());
    for (std::size_t i = 0; i < schedules.size(); ++i) labels.push_back(claim(i, occasion));
    for (const bool checkpoints : {occasion == Occasion::stop, occasion != Occasion::stop}) {
      for (std::size_t i = 0; i < schedules.size(); ++i) {
        if (schedules[i].is_checkpoint != checkpoints) continue;
        // A failure ends the run, which then leaves a checkpoint as a stop does.
        if (failure_ && checkpoints && !labels[i] && simulation_.now().step > start_.step)
          labels[i] = claim(i, Occasion::stop);
        if (!labels[i]) continue;
        const bool is_written = attempt([&] {
          const std::filesystem::path path = simulation_.write(i, *labels[i]);
          if (checkpoints) last_checkpoint_ = path;
        });
        if (!is_written) schedules[i] = before[i];
      }
    }
    if (!failure_) return;
    if (!last_checkpoint_.empty()) say(how_to_continue());
    std::rethrow_exception(failure_);
  }

  std::string how_to_continue() const {
    return fmt::format("Continue with: --restart {} --output-dir {}", last_checkpoint_.string(),
                       output_folder_.string());
  }

  Simulation& simulation_;
  RunLimits limits_;
  std::filesystem::path output_folder_;
  Moment start_;
  std::vector<std::optional<Index>> written_steps_;
  Progress progress_;
  Stopwatch rate_watch_;
  struct {
    double cell_steps = 0;
    double bytes = 0;
  } first_step_;  ///< The totals after it.
  double uncounted_cell_steps_ = 0;
  double stepping_seconds_ = 0;
  double latest_step_seconds_ = 0;
  double seconds_per_step_ = 0;
  std::filesystem::path last_checkpoint_;
  std::exception_ptr failure_;
};

}  // namespace

Schedule Schedule::by_step(Index steps, double time, const Moment& start) {
  constexpr double never = std::numeric_limits<double>::infinity();
  const bool is_timed = time > 0 && std::isfinite(time);
  return {.interval = is_timed ? time : never,
          .next_time = is_timed ? next_multiple(start.time, time) : never,
          .labels_by_step = true,
          .step_interval = steps};
}

double drive(Simulation& simulation, const RunLimits& limits, const StopRequest& stop,
             const std::filesystem::path& output_folder, Summary& summary) {
  return Driver(simulation, limits, output_folder).run(stop, summary);
}

}  // namespace keel
