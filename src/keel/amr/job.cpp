#include "keel/amr/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "keel/input/complaints.hpp"
#include "keel/input/parthenon_deck.hpp"
#include "keel/output/console.hpp"

namespace keel::amr {
namespace {

/// A deck's output counters describe a run's start, and would have a restart overwrite its files.
/// So the checkpoint's hold, unless the command line sets them or the interval has changed.
void continue_outputs(Deck& deck, const Deck& stored, double time) {
  for (const Deck::Block& block : stored.blocks()) {
    const auto interval_in = [&](const Deck& source) {
      const Deck::Entry* const entry = source.find(block.name, "dt");
      return entry != nullptr ? parse_number(entry->value).value_or(infinity) : infinity;
    };
    for (const std::string key : {"file_number", "next_time"}) {
      const Deck::Entry* const counter = stored.find(block.name, key);
      if (counter == nullptr || deck.find(block.name, key)->place.line == 0) continue;
      Deck::Entry entry = *counter;
      if (key == "next_time" && interval_in(deck) != interval_in(stored)) {
        entry.value = fmt::format("{}", std::clamp(time + interval_in(deck), time, DBL_MAX));
      }
      deck.set(block.name, entry);
    }
  }
}

}  // namespace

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
                "examples/amr has some to start from.");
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
  Deck stored(request.restart.string() + " (its deck)");
  if (!request.restart.empty()) {
    stored = parse_parthenon_deck(checkpoint_.emplace(request.restart).deck_text(), stored.file());
    deck_.overlay(stored);
  }
  if (!request.deck.empty()) {
    deck_.overlay(parse_parthenon_deck(request.read_deck(), request.deck));
  }
  apply_parthenon_overrides(deck_, request.overrides);
  if (checkpoint_) continue_outputs(deck_, stored, checkpoint_->time());

  Keys keys(deck_);
  settings_ = read_settings(keys, law_of(deck_, laws),
                            checkpoint_ ? std::optional(checkpoint_->time()) : std::nullopt);
  settings_.time.limits.is_restart = checkpoint_.has_value();
  for (const std::string& note : keys.finish(request.allow_unknown_keys)) say(note);
  for (const std::string& note : settings_.notes) say("Note: " + note);
}

}  // namespace keel::amr
