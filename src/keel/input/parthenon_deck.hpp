// The syntax of Parthenon and AthenaPK: "<block>" lines, each followed by "key = value" lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "keel/input/deck.hpp"

namespace keel {

/// Never throws on bad text: what is wrong goes into the deck's complaints.
Deck parse_parthenon_deck(std::string_view text, const std::string& file);

/// Applies arguments of the form block/key=value.
void apply_parthenon_overrides(Deck& deck, const std::vector<std::string>& overrides);

/// Text that parses to the same keys and values.
std::string format_parthenon_deck(const Deck& deck);

}  // namespace keel
