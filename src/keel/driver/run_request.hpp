#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace keel {

/// What a user asks of `keel run` and `keel check`, whatever the engine.
struct RunRequest {
  std::filesystem::path deck;
  std::vector<std::string> overrides;
  std::filesystem::path restart;
  std::filesystem::path output_folder = ".";
  std::optional<double> wall_seconds;
  bool allow_unknown_keys = false;
  int dimensions = 0;  ///< From --dim, or 0.

  /// The deck's text, once it has been read. Set it to run a deck that is not in a file.
  mutable std::optional<std::string> deck_text;

  /// The text of the deck, which is read only once and so may be a pipe. Empty without a deck.
  /// Collective.
  const std::string& read_deck() const;
};

}  // namespace keel
