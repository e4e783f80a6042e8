// Each function adds one family of commands to the keel program.
#pragma once

#include "keel/amr/problem.hpp"
#include "keel/cli/command_line.hpp"

namespace keel::cli {

void add_run_commands(CommandLine& commands, const std::vector<amr::LawReader>& laws);
void add_lattice_command(CommandLine& commands);
void add_plot_command(CommandLine& commands);
void add_spectral_commands(CommandLine& commands);
void add_doctor_command(CommandLine& commands);

}  // namespace keel::cli
