// The syntax of AMReX's ParmParse: "name = value value ...", with FILE and #if AMREX_SPACEDIM.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "keel/input/deck.hpp"

namespace keel {

inline constexpr int deepest_parmparse_nesting = 16;
inline constexpr int most_parmparse_files = 64;

struct ParmParseOptions {
  int dimensions = 3;                  ///< What #if AMREX_SPACEDIM compares.
  std::vector<std::string> overrides;  ///< Read as if they followed the deck.
  std::function<std::string(const std::filesystem::path&)> read_file = read_deck_text;
};

/// The block of a key is its name up to the last dot. The unquoted value of a key that ends in
/// _function is a formula, and runs to the end of its line.
/// Never throws on bad text: what is wrong goes into the deck's complaints.
Deck parse_parmparse_deck(std::string_view text, const std::string& file,
                          const ParmParseOptions& options = {});

/// Text that parses to the same keys and values, and includes no other file.
std::string format_parmparse_deck(const Deck& deck);

/// A file that a deck names: in the working folder, or else beside the deck that names it.
std::filesystem::path find_named_file(const std::string& name, const Place& named_at);

}  // namespace keel
