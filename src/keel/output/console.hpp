#pragma once

#include <string>

#include "keel/runtime/stopwatch.hpp"

namespace keel {

/// Prints a line on standard output, from the root rank only.
void say(const std::string& line);

/// While one exists, say() and Progress print nothing.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();
};

/// Shows how far long work has come: a bar on a terminal, a line now and then in a batch log.
/// Work that ends within a second shows nothing.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `fraction` is the share that is done, or negative if the end is unknown.
  void update(double fraction, const std::string& detail);

 private:
  Stopwatch watch_;
  double next_report_ = 1;
};

/// Such as "1:02:03".
std::string format_duration(double seconds);

}  // namespace keel
