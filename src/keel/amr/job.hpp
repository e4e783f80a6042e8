#pragma once

#include <optional>
#include <vector>

#include "keel/amr/checkpoint.hpp"
#include "keel/amr/settings.hpp"

namespace keel::amr {

/// The input of a run, read and checked: the checkpoint's deck, then the deck, then the overrides.
class Job {
 public:
  /// Throws one Error that lists all that is wrong, and prints the notes otherwise. Collective.
  Job(const RunRequest& request, const std::vector<LawReader>& laws);

  const Deck& deck() const { return deck_; }
  const Settings& settings() const { return settings_; }

  /// Nothing unless the run is a restart. Collective.
  std::optional<Resumption> resumption() const {
    if (!checkpoint_) return std::nullopt;
    return checkpoint_->resume(settings_);
  }

 private:
  std::optional<Checkpoint> checkpoint_;
  Deck deck_;
  Settings settings_;
};

/// The one law whose block the deck has. Throws an Error with Status::bad_input otherwise.
const LawReader& law_of(const Deck& deck, const std::vector<LawReader>& laws);

}  // namespace keel::amr
