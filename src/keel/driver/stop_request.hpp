#pragma once

#include <optional>
#include <string>

#include "keel/runtime/stopwatch.hpp"

namespace keel {

/// While one exists, SIGTERM, SIGINT and SIGUSR1 ask the run to stop instead of ending it.
/// A second SIGINT ends it at once.
class StopRequest {
 public:
  /// Also asks to stop once `wall_seconds` have passed since construction.
  explicit StopRequest(std::optional<double> wall_seconds = std::nullopt);
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  /// Why the run should stop now, such as "SIGTERM"; nothing if it should go on. Collective.
  std::optional<std::string> reason() const;

 private:
  Stopwatch watch_;
  std::optional<double> wall_seconds_;
};

/// The seconds in HH:MM:SS. Throws an Error with Status::bad_input for any other form.
double parse_wall_time(const std::string& text);

}  // namespace keel
