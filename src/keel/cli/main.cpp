#include "keel/amr/engine.hpp"
#include "keel/cli/commands.hpp"
#include "keel/flow/plotfile.hpp"
#include "keel/spectral/tools/files.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run() catches them.
  using namespace keel;
  // spectral comes last, as it claims every netCDF file.
  const Engines engines{
      amr::engine(),
      {.name = "flow", .owns_file = flow::is_plotfile, .plot = flow::plot},
      {.name = "spectral", .owns_file = spectral::is_field_file, .plot = spectral::plot},
  };
  cli::CommandLine commands("keel", "Simulations on GPUs, CPUs and clusters");
  cli::add_run_commands(commands, engines);
  cli::add_lattice_command(commands);
  cli::add_plot_command(commands, engines);
  cli::add_spectral_commands(commands);
  cli::add_doctor_command(commands);
  return commands.run(argc, argv);
}
