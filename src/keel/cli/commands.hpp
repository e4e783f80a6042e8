// Each function adds one family of commands to the keel program.
#pragma once

#include "keel/cli/command_line.hpp"
#include "keel/driver/engine.hpp"

namespace keel::cli {

void add_run_commands(CommandLine& commands, const Engines& engines);
void add_bench_command(CommandLine& commands, const Engines& engines);
void add_lattice_command(CommandLine& commands);
void add_plot_command(CommandLine& commands, const Engines& engines);
void add_spectral_commands(CommandLine& commands);
void add_doctor_command(CommandLine& commands);

}  // namespace keel::cli
