#include "keel/cli/commands.hpp"

#ifdef KEEL_HAS_AMR
#include "keel/amr/engine.hpp"
#endif
#ifdef KEEL_HAS_FLOW
#include "keel/flow/engine.hpp"
#endif
#ifdef KEEL_HAS_LATTICE
#include "keel/lattice/engine.hpp"
#endif
#ifdef KEEL_HAS_SPECTRAL
#include "keel/spectral/tools/engine.hpp"
#endif
#ifdef KEEL_HAS_WIND
#include "keel/wind/engine.hpp"
#endif

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): run() catches them.
  using namespace keel;
  const Engines engines{
#ifdef KEEL_HAS_AMR
      amr::engine(),
#endif
#ifdef KEEL_HAS_FLOW
      flow::engine(),
#endif
#ifdef KEEL_HAS_LATTICE
      lattice::engine(),
#endif
#ifdef KEEL_HAS_WIND
      wind::engine(),
#endif
#ifdef KEEL_HAS_SPECTRAL
      spectral::engine(),  // Last, as it claims every netCDF file.
#endif
  };
  cli::CommandLine commands("keel", "Simulations on GPUs, CPUs and clusters");
  cli::add_run_commands(commands, engines);
  cli::add_plot_command(commands, engines);
  cli::add_bench_command(commands, engines);
  cli::add_doctor_command(commands);
#ifdef KEEL_HAS_LATTICE
  cli::add_lattice_command(commands);
#endif
#ifdef KEEL_HAS_SPECTRAL
  cli::add_spectral_commands(commands);
#endif
  return commands.run(argc, argv);
}
