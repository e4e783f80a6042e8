#include <fmt/core.h>

#include "keel/cli/command_line.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel_commit.hpp"

namespace keel::cli {

std::string describe_build() {
  return fmt::format(
      "keel {}, GPU back end: {}\nCommit: {}\nCPU back end: {} with OpenMP\nEngines: {}\nMPI: {}",
      KEEL_VERSION, describe_gpu_build(), KEEL_COMMIT, KEEL_CPU_LEVEL, KEEL_ENGINES,
      ranks::library());
}

}  // namespace keel::cli
