#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "keel/output/summary.hpp"
#include "keel/runtime/device.hpp"

namespace keel::cli {

/// What --version prints.
std::string describe_build();

/// The commands of a program, and the options and frame that all of them share.
class CommandLine {
 public:
  using Action = std::function<void(Summary&)>;

  /// What the frame does before the action.
  enum class Needs {
    device,   ///< Selects the device that the options ask for, and says which.
    nothing,  ///< Stays on the CPU and prints nothing, as suits a login node.
  };

  CommandLine(const std::string& name, const std::string& description);

  CLI::App& root() { return app_; }

  /// Adds a command under `parent`, with the shared options. The caller adds its own to the result.
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& description,
                Needs needs, Action action);

  const DeviceOptions& device_options() const { return device_; }

  /// Writes --summary, if it was given. An action needs this only to leave one behind as it fails.
  void write_summary(Summary& summary) const;

  /// Parses the arguments and runs the chosen command. A failure ends the process, on every rank.
  int run(int argc, const char* const* argv);

 private:
  /// Better to learn before the run than after it that the summary has nowhere to go.
  void check_summary_path() const;
  void run_chosen();

  CLI::App app_;
  DeviceOptions device_;
  std::string summary_path_;
  Needs needs_ = Needs::nothing;
  Action chosen_;
  const CLI::App* chosen_command_ = nullptr;
};

}  // namespace keel::cli
