#include "keel/cli/own_program.hpp"

#include "keel/amr/engine.hpp"
#include "keel/cli/commands.hpp"

namespace keel::cli {

int run_own_program(const amr::LawReader& law, int argc, const char* const* argv) {
  CommandLine commands(law.block, "A conservation law on keel's adaptive mesh");
  add_run_commands(commands, {amr::engine({law})});
  return commands.run(argc, argv);
}

}  // namespace keel::cli
