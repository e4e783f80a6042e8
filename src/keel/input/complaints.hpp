// How faults in the input are put to the user.
#pragma once

#include <string>
#include <vector>

#include "keel/input/deck.hpp"
#include "keel/runtime/error.hpp"

namespace keel {

inline constexpr std::size_t most_complaints_shown = 50;

/// Each complaint with its file, line, text, cause and remedy, in the order of the lines.
std::string format_complaints(std::vector<Complaint> complaints, const std::string& severity);

/// The Error, with Status::bad_input, that lists them.
Error refusal_of(const std::vector<Complaint>& complaints);

/// "Did you mean ...? " for the nearest of the known words, or nothing if none is near.
std::string suggestion(const std::string& word, const std::vector<std::string>& known);

}  // namespace keel
