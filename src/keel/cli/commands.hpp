// Each function adds one family of commands to the keel program.
#pragma once

#include "keel/cli/command_line.hpp"

namespace keel::cli {

void add_plot_command(CommandLine& commands);
void add_doctor_command(CommandLine& commands);

}  // namespace keel::cli
