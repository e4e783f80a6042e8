#include "keel/flow/engine.hpp"

#include "keel/flow/checkpoint.hpp"
#include "keel/flow/job.hpp"
#include "keel/flow/plotfile.hpp"

namespace keel::flow {

Engine engine() {
  return {.name = "flow",
          .decks = "IAMR's decks, which have keys such as amr.n_cell",
          .is_deck_line = is_deck_line,
          .owns_file =
              [](const std::filesystem::path& path) {
                return is_plotfile(path) || is_checkpoint(path);
              },
          .run = run,
          .check = check,
          .key_reference = key_reference,
          .plot = plot,
          .bench_cases = bench_cases};
}

}  // namespace keel::flow
