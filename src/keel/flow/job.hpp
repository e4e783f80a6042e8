// From what a user typed to the settings of a run.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "keel/driver/run_request.hpp"
#include "keel/flow/settings.hpp"

namespace keel::flow {

struct Job {
  Settings settings;

  /// For a checkpoint to keep: the deck with its overrides, included files and dimension.
  std::string deck_text;
};

/// The Job::deck_text that a checkpoint keeps. Collective.
using StoredDeck = std::function<std::string(const std::filesystem::path& checkpoint)>;

/// Reads the deck, or without one the checkpoint's, and then the overrides. Prints the dimension
/// and the notes, or throws one Error that lists all that is wrong. Collective.
Job read_job(const RunRequest& request, const StoredDeck& stored_deck);

/// What a Job::deck_text says, without any complaint of files that have gone since.
Settings stored_settings(const std::string& deck_text, int dimensions);

/// For Engine::is_deck_line.
bool is_deck_line(std::string_view line);

/// Every key, as Markdown.
std::string key_reference();

}  // namespace keel::flow
