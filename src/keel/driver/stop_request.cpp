#include "keel/driver/stop_request.hpp"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <sstream>

#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

constexpr std::array stop_signals{SIGTERM, SIGINT, SIGUSR1};
std::array<struct sigaction, stop_signals.size()> earlier_actions;
volatile std::sig_atomic_t caught_signal = 0;

}  // namespace

StopRequest::StopRequest(std::optional<double> wall_seconds) : wall_seconds_(wall_seconds) {
  caught_signal = 0;
  for (std::size_t i = 0; i < stop_signals.size(); ++i) {
    struct sigaction action{};
    action.sa_handler = [](int number) { caught_signal = number; };
    action.sa_flags = static_cast<int>(SA_RESTART | (stop_signals[i] == SIGINT ? SA_RESETHAND : 0));
    sigaction(stop_signals[i], &action, &earlier_actions[i]);
  }
}

StopRequest::~StopRequest() {
  for (std::size_t i = 0; i < stop_signals.size(); ++i) {
    sigaction(stop_signals[i], &earlier_actions[i], nullptr);
  }
}

std::optional<std::string> StopRequest::reason() const {
  constexpr Index out_of_time = 1000;
  const bool is_late = wall_seconds_ && watch_.seconds() >= *wall_seconds_;
  switch (ranks::max(is_late ? out_of_time : Index{caught_signal})) {
    case SIGTERM:
      return "SIGTERM";
    case SIGINT:
      return "SIGINT";
    case SIGUSR1:
      return "SIGUSR1";
    case out_of_time:
      return "the wall-time limit";
    default:
      return std::nullopt;
  }
}

double parse_wall_time(const std::string& text) {
  std::istringstream words(text);
  int days = 0;
  char dash = '-';
  if (text.find('-', 1) != std::string::npos) words >> days >> dash;
  int hours = -1;
  int minutes = -1;
  double seconds = -1;
  char first = 0;
  char second = 0;
  words >> hours >> first >> minutes >> second >> seconds;
  if (words.fail() || !words.eof() || first != ':' || second != ':' || dash != '-' || days < 0 ||
      hours < 0 || minutes < 0 || seconds < 0) {
    throw Error(Status::bad_input,
                fmt::format("the wall time \"{}\" is not HH:MM:SS or D-HH:MM:SS", text),
                "Write 90 minutes as 01:30:00.");
  }
  return 86400.0 * days + 3600.0 * hours + 60.0 * minutes + seconds;
}

}  // namespace keel
