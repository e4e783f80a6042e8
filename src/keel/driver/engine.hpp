// The table through which commands find the engine that a deck or a file belongs to.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "keel/driver/bench.hpp"
#include "keel/driver/driver.hpp"
#include "keel/output/picture.hpp"
#include "keel/runtime/error.hpp"

namespace keel {

/// What one engine offers to the commands. What it does not offer is left empty.
struct Engine {
  std::string name;
  std::string decks;  ///< What its decks look like, to follow "keel runs" in a message.

  /// Whether a trimmed line, or an override, is typical of its decks and of no other engine's.
  /// The engine with the most such lines gets the deck.
  std::function<bool(std::string_view line)> is_deck_line;

  /// Whether an existing file or folder is one of its checkpoints or results. Asked on one rank,
  /// in the table's order. An Error counts as no.
  std::function<bool(const std::filesystem::path&)> owns_file;

  /// Collective, on the selected device.
  std::function<void(const RunRequest&, Summary&)> run;

  /// Says what a run on `ranks` ranks needs. Returns the Error that it would meet if it does not
  /// fit in `bytes_per_rank`. Collective.
  std::function<std::optional<Error>(const RunRequest&, int ranks, Index bytes_per_rank, Summary&)>
      check;

  /// Every key, as Markdown.
  std::function<std::string()> key_reference;

  /// Collective.
  std::function<void(const PlotRequest&)> plot;

  /// For `keel bench`, sized for the selected device to take a second or two each.
  std::function<std::vector<BenchCase>()> bench_cases;
};

using Engines = std::vector<Engine>;

/// The first engine that owns a file, or null. Refuses a file that cannot be read. Collective.
const Engine* owner_of(const std::filesystem::path& file, const Engines& engines);

/// The engine of the checkpoint, or else of the deck and the overrides. Throws an Error with
/// Status::bad_input if there is none. Collective.
const Engine& engine_for(const RunRequest& request, const Engines& engines);

}  // namespace keel
