// Reads YAML into a deck with dotted names.
//
// Maps become blocks. The maps of a list are numbered from 0, as in realms.0.mesh. A list item that
// is a map with one key, and a map below that, goes by its key instead, as in options.limiter.
// A list of lists becomes a list of rows, with blanks between the values of each.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "keel/input/deck.hpp"

namespace keel {

inline constexpr int deepest_yaml = 32;
inline constexpr int most_yaml_values = 200'000;  ///< With aliases expanded.
inline constexpr int most_yaml_bytes = 16 << 20;  ///< Of names and values, likewise.

/// Overrides have the form dotted.name=YAML. Where list items repeat a key, the last one counts,
/// except that values add up in the blocks whose names end in one of `adding_up`.
/// Throws an Error with Status::bad_input for text that is not YAML, or is past a limit.
Deck parse_yaml_deck(std::string_view text, const std::string& file,
                     const std::vector<std::string>& overrides = {},
                     const std::vector<std::string>& adding_up = {});

}  // namespace keel
