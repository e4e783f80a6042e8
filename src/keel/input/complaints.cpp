#include "keel/input/complaints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace keel {
namespace {

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({row[j] + 1, row[j - 1] + 1, replaced});
    }
  }
  return row.back();
}

/// A user's text, short and without characters that would steer a terminal.
std::string printable(std::string text) {
  constexpr std::size_t longest = 400;
  if (text.size() > longest) text.replace(longest / 2, text.size() - longest, " ... ");
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

}  // namespace

std::string format_complaints(std::vector<Complaint> complaints, const std::string& severity) {
  std::stable_sort(complaints.begin(), complaints.end(), [](const auto& a, const auto& b) {
    return std::tie(a.place.file, a.place.line) < std::tie(b.place.file, b.place.line);
  });
  complaints.resize(std::min(complaints.size(), most_complaints_shown));
  std::string text;
  for (const auto& [place, cause, remedy] : complaints) {
    const std::string line = place.line > 0 ? std::to_string(place.line) : "";
    if (!text.empty()) text += '\n';
    text += fmt::format("{}{}{}: {}: {}\n", place.file, line.empty() ? "" : ":", line, severity,
                        printable(cause));
    if (!place.text.empty()) text += fmt::format("{:>5} | {}\n", line, printable(place.text));
    text += fmt::format("  {}", printable(remedy));
  }
  return text;
}

Error refusal_of(const std::vector<Complaint>& complaints) {
  const std::size_t count = complaints.size();
  const std::string shown =
      count > most_complaints_shown ? fmt::format(" ({} shown)", most_complaints_shown) : "";
  return Error::verbatim(
      Status::bad_input,
      fmt::format("{}\n{} error{}{}; the run was not started.",
                  format_complaints(complaints, "error"), count, count == 1 ? "" : "s", shown));
}

std::string suggestion(const std::string& word, const std::vector<std::string>& known) {
  constexpr std::size_t longest_typo = 64;
  if (word.size() > longest_typo) return "";
  const std::string* nearest = nullptr;
  std::size_t least = word.size() / 2 + 2;
  for (const std::string& candidate : known) {
    const bool is_part =
        word.size() > 3 && lower_case(candidate).find(lower_case(word)) != std::string::npos;
    const bool is_shuffled =
        std::is_permutation(word.begin(), word.end(), candidate.begin(), candidate.end());
    const std::size_t distance =
        std::min(edit_distance(lower_case(word), lower_case(candidate)), is_shuffled ? 1
                                                                         : is_part   ? 2
                                                                                     : least);
    if (distance < least && distance <= (candidate.size() > 3 ? candidate.size() - 1 : 1))
      std::tie(least, nearest) = std::pair(distance, &candidate);
  }
  return nearest != nullptr ? fmt::format("Did you mean \"{}\"? ", *nearest) : "";
}

}  // namespace keel
