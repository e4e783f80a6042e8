#include "keel/input/parthenon_deck.hpp"

#include <fmt/core.h>

#include <optional>

namespace keel {
namespace {

class ParthenonParser {
 public:
  explicit ParthenonParser(const std::string& file) : deck_(file) {}

  Deck parse(std::string_view text) {
    int number = 0;
    for (const std::string& line : split_lines(text)) {
      place_ = {deck_.file(), ++number, line};
      const std::string_view content = trimmed(std::string_view(line).substr(0, line.find('#')));
      if (lower_case(content) == "<par_end>") break;
      if (!content.empty()) read_line(content);
    }
    abandon_continuation();
    return std::move(deck_);
  }

 private:
  void read_line(std::string_view content) {
    if (content.starts_with('<') && (!pending_ || content.ends_with('>'))) {
      abandon_continuation();
      return read_header(content);
    }
    if (pending_) return add_to_value(content);
    if (lower_case(block_) == "comment") return;
    const std::size_t equals = content.find('=');
    if (equals == std::string_view::npos || equals == 0) {
      return complain("this line is neither \"<block>\" nor \"key = value\"",
                      "Add what is missing, or start the line with # to make it a comment.");
    }
    const std::string name(trimmed(content.substr(0, equals)));
    if (block_.empty()) {
      return complain(fmt::format("\"{}\" stands before the first block", name),
                      "Put a line such as <parthenon/mesh> above it.");
    }
    pending_ = {.name = name, .place = place_};
    add_to_value(trimmed(content.substr(equals + 1)));
  }

  void read_header(std::string_view content) {
    const std::size_t close = content.find('>');
    const std::string_view name = trimmed(content.substr(1, close - 1));
    if (close != content.size() - 1 || name.empty() || lower_case(name) == "par_end") {
      complain("a block's name must stand alone between < and >", "Write it as <parthenon/mesh>.");
    }
    if (name.empty()) return;
    block_ = name;
    deck_.open(block_, place_);
  }

  void add_to_value(std::string_view piece) {
    const bool continues = piece.ends_with('&');
    if (continues) piece = trimmed(piece.substr(0, piece.size() - 1));
    pending_->value += piece;
    if (continues) return;
    // The last value of a key counts, but here that would drop a whole output without a word.
    const Deck::Entry* const earlier = deck_.find(block_, pending_->name);
    if (earlier != nullptr && lower_case(earlier->name) == "file_type" &&
        earlier->value != pending_->value) {
      complain(fmt::format("<{}> has the file_type {} already, on line {}", block_, earlier->value,
                           earlier->place.line),
               "Give each output block its own number.");
    }
    deck_.set(block_, *pending_);
    pending_.reset();
  }

  void abandon_continuation() {
    if (!pending_) return;
    deck_.complaints.push_back(
        {pending_->place,
         fmt::format("the value of \"{}\" ends in & but does not go on", pending_->name),
         "Remove the last &, or add the rest of the value."});
    add_to_value("");
  }

  void complain(const std::string& cause, const std::string& remedy) {
    deck_.complaints.push_back({place_, cause, remedy});
  }

  Deck deck_;
  Place place_;
  std::string block_;
  std::optional<Deck::Entry> pending_;
};

}  // namespace

Deck parse_parthenon_deck(std::string_view text, const std::string& file) {
  return ParthenonParser(file).parse(text);
}

void apply_parthenon_overrides(Deck& deck, const std::vector<std::string>& overrides) {
  for (const std::string& argument : overrides) {
    const Place place{.file = "command line", .text = argument};
    const std::string_view text = argument;
    const std::size_t equals = text.find('=');
    const std::size_t slash = text.substr(0, equals).rfind('/');
    if (equals == std::string_view::npos || slash == std::string_view::npos || slash == 0) {
      std::string example = "parthenon/time/nlim=10";
      for (const Deck::Block& block : deck.blocks()) {
        if (equals != std::string_view::npos &&
            deck.find(block.name, argument.substr(0, equals)) != nullptr)
          example = block.name + "/" + argument;
      }
      deck.complaints.push_back({place, "an override must have the form block/key=value",
                                 fmt::format("Write it as {}.", example)});
      continue;
    }
    const std::string_view value = trimmed(text.substr(equals + 1));
    // A checkpoint stores the deck as text, where these would change their meaning.
    if (text.find_first_of("#\r\n") != std::string_view::npos || value.ends_with('&') ||
        text.substr(0, equals).find_first_of("<>") != std::string_view::npos) {
      deck.complaints.push_back({place, "an override holds a line break, a # or a last &",
                                 "Remove it; a deck could not hold it either."});
      continue;
    }
    deck.set(std::string(trimmed(text.substr(0, slash))),
             {std::string(trimmed(text.substr(slash + 1, equals - slash - 1))), std::string(value),
              place});
  }
}

std::string format_parthenon_deck(const Deck& deck) {
  std::string text;
  for (const Deck::Block& block : deck.blocks()) {
    text += fmt::format("<{}>\n", block.name);
    for (const auto& [key, entry] : block.entries) {
      text += fmt::format("{} = {}\n", entry.name, entry.value);
    }
  }
  return text + "<par_end>\n";
}

}  // namespace keel
