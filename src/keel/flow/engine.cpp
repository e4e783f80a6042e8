#include "keel/flow/engine.hpp"

#include "keel/flow/job.hpp"
#include "keel/flow/plotfile.hpp"

namespace keel::flow {

Engine engine() {
  return {.name = "flow",
          .decks = "IAMR's decks, which have keys such as amr.n_cell",
          .is_deck_line = is_deck_line,
          .owns_file = is_plotfile,
          .run = run,
          .key_reference = key_reference,
          .plot = plot};
}

}  // namespace keel::flow
