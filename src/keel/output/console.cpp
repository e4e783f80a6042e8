#include "keel/output/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

bool bar_on_screen = false;
int quiet_scopes = 0;

void erase_bar() {
  if (bar_on_screen) std::fputs("\r\033[K", stdout);
  bar_on_screen = false;
}

}  // namespace

Quiet::Quiet() { ++quiet_scopes; }
Quiet::~Quiet() { --quiet_scopes; }

void say(const std::string& line) {
  if (!ranks::is_root() || quiet_scopes > 0) return;
  erase_bar();
  std::puts(line.c_str());
  std::fflush(stdout);
}

std::string format_duration(double seconds) {
  const long whole = std::lround(std::min(seconds, 1e12));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

Progress::~Progress() { erase_bar(); }

void Progress::update(double fraction, const std::string& detail) {
  const double elapsed = watch_.seconds();
  if (!ranks::is_root() || quiet_scopes > 0 || elapsed < next_report_) return;
  fraction = std::min(fraction, 1.0);
  const std::string left = fraction > 0 ? fmt::format("{:3.0f}%  {} left  ", 100 * fraction,
                                                      format_duration(elapsed / fraction - elapsed))
                                        : "";
  // mpirun makes standard output look like a terminal even in a batch job, but not standard error.
  if (isatty(STDOUT_FILENO) == 0 || isatty(STDERR_FILENO) == 0) {
    say(left + detail);
    next_report_ = elapsed + std::clamp(elapsed / 4, 2.0, 60.0);
    return;
  }
  constexpr int width = 16;
  const std::string done(static_cast<int>(std::max(fraction, 0.0) * width), '#');
  erase_bar();
  // Wrapping is switched off around the bar, since a wrapped line cannot be erased.
  fmt::print("\033[?7l[{:<{}}] {}{}\033[?7h", done, width, left, detail);
  std::fflush(stdout);
  bar_on_screen = true;
  next_report_ = elapsed + 0.2;
}

}  // namespace keel
