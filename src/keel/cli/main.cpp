#include "keel/cli/commands.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run() catches them.
  using namespace keel::cli;
  CommandLine commands("keel", "Simulations on GPUs, CPUs and clusters");
  add_run_commands(commands, keel::amr::built_in_laws());
  add_lattice_command(commands);
  add_plot_command(commands);
  add_spectral_commands(commands);
  add_doctor_command(commands);
  return commands.run(argc, argv);
}
