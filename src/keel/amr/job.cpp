#include "keel/amr/job.hpp"

#include <fmt/format.h>

#include "keel/input/complaints.hpp"
#include "keel/input/parthenon_deck.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {

const LawReader& law_of(const Deck& deck, const std::vector<LawReader>& laws) {
  std::vector<const LawReader*> found;
  std::vector<std::string> names;
  for (const LawReader& law : laws) {
    names.push_back(law.block);
    if (deck.find(law.block) != nullptr) found.push_back(&law);
  }
  if (found.size() == 1) return *found[0];
  if (laws.size() == 1) return laws[0];

  const std::string offer =
      fmt::format("Give the deck exactly one of the blocks <{}>.", fmt::join(names, ">, <"));
  if (deck.blocks().empty()) {
    throw Error(Status::bad_input,
                fmt::format("{} has no <block> lines, so it is not a Parthenon or AthenaPK deck",
                            deck.file()),
                "This keel runs no other kind of deck. examples/amr has some to start from.");
  }
  std::vector<Complaint> complaints = deck.complaints;
  if (!found.empty()) {
    complaints.push_back(
        {deck.find(found[1]->block)->place,
         fmt::format("the deck has both <{}> and <{}>", found[0]->block, found[1]->block), offer});
    throw refusal_of(complaints);
  }
  Complaint missing{{deck.file()}, "no block says which equations to solve", offer};
  for (const Deck::Block& block : deck.blocks()) {
    const std::string hint = suggestion(block.name, names);
    if (!hint.empty()) missing = {block.place, missing.cause, hint + offer};
  }
  complaints.push_back(missing);
  throw refusal_of(complaints);
}

Job::Job(const RunRequest& request, const std::vector<LawReader>& laws)
    : deck_(request.deck.empty() ? request.restart : request.deck) {
  if (request.deck.empty() && request.restart.empty()) {
    throw Error(Status::bad_input, "there is nothing to run",
                "Name a deck, or a checkpoint after --restart.");
  }
  if (!request.restart.empty()) {
    deck_.overlay(parse_parthenon_deck(checkpoint_.emplace(request.restart).deck_text(),
                                       request.restart.string() + " (its deck)"));
  }
  if (!request.deck.empty()) {
    ranks::together(
        [&] { deck_.overlay(parse_parthenon_deck(read_deck_text(request.deck), request.deck)); });
  }
  apply_parthenon_overrides(deck_, request.overrides);

  Keys keys(deck_);
  settings_ = read_settings(keys, law_of(deck_, laws),
                            checkpoint_ ? std::optional(checkpoint_->time()) : std::nullopt);
  settings_.time.limits.is_restart = checkpoint_.has_value();
  for (const std::string& note : keys.finish(request.allow_unknown_keys)) say(note);
}

}  // namespace keel::amr
