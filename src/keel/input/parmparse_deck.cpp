#include "keel/input/parmparse_deck.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "keel/input/parmparse_tokens.hpp"
#include "keel/runtime/error.hpp"

namespace keel {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_name(const ParmParseToken& token) {
  const auto may_follow = [](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') ||
           std::string_view("_.[]+-").find(c) != std::string_view::npos;
  };
  return token.kind == ParmParseToken::Kind::word && is_letter(token.text[0]) &&
         std::all_of(token.text.begin(), token.text.end(), may_follow);
}

class ParmParser {
 public:
  ParmParser(const std::string& file, const ParmParseOptions& options)
      : deck_(file, Naming::dotted), options_(options) {}

  Deck parse(std::string_view text) {
    read({deck_.file(), split_lines(text)}, 0);
    read({"command line", options_.overrides, true}, 0);
    return std::move(deck_);
  }

 private:
  void read(const ParmParseSource& source, int depth) {
    const std::vector<ParmParseToken> tokens =
        parmparse_tokens(source, options_.dimensions, deck_.complaints);
    const auto is_equals = [&](std::size_t at) {
      return at < tokens.size() && tokens[at].kind == ParmParseToken::Kind::equals;
    };
    const auto starts_entry = [&](std::size_t at) {
      return is_name(tokens[at]) && is_equals(at + 1) &&
             (source.is_command_line || tokens[at + 1].row == tokens[at].row);
    };
    for (std::size_t at = 0; at < tokens.size();) {
      const ParmParseToken& first = tokens[at];
      const Place place = source.place(first.line);
      if (!starts_entry(at)) {
        complain(place, fmt::format("\"{}\" is not the start of \"name = value\"", first.text),
                 "Add what is missing, or start a comment with #. Values go on in the next line "
                 "only after a \\.");
        while (at < tokens.size() && tokens[at].row == first.row) ++at;
        continue;
      }
      std::vector<std::string> values;
      const std::size_t start = at + 2;
      for (at = start; at < tokens.size() && tokens[at].row == tokens[start].row &&
                       !is_equals(at) && !starts_entry(at);
           ++at) {
        values.push_back(tokens[at].text);
      }
      // A shell removes the quotes of name="".
      if (values.empty() && source.is_command_line) values.emplace_back();
      if (values.empty()) {
        complain(place, fmt::format("{} has no value", first.text),
                 "Give it one; \"\" is the empty value.");
      } else if (first.text == "FILE") {
        include(values, place, depth + 1);
      } else {
        set(first.text, values, place);
      }
    }
  }

  void set(const std::string& name, const std::vector<std::string>& values, const Place& place) {
    const std::size_t dot = name.rfind('.');
    const std::string block = dot == std::string::npos ? "" : name.substr(0, dot);
    // A key that is missing belongs to the whole deck, not to its block's first line.
    deck_.open(block, {.file = deck_.file()});
    deck_.set(block, {name.substr(dot + 1), values[0], place, values});
  }

  void include(const std::vector<std::string>& names, const Place& place, int depth) {
    if (names.size() > 1)
      return complain(place, "FILE names more than one file", "Put a name with blanks in quotes.");
    if (files_ > most_parmparse_files) return;
    if (depth > deepest_parmparse_nesting || ++files_ > most_parmparse_files) {
      files_ = most_parmparse_files + 1;
      return complain(place,
                      fmt::format("FILE passes the limit of {} files, nested {} deep",
                                  most_parmparse_files, deepest_parmparse_nesting),
                      "Check that no file includes itself.");
    }
    const std::filesystem::path path = find_named_file(names[0], place);
    std::string text;
    try {
      text = options_.read_file(path);
    } catch (const Error&) {
      return complain(place, fmt::format("{} cannot be read as a deck", path.string()),
                      "Name a text file of at most 1 MiB, from the working folder or this deck's.");
    }
    read({path.string(), split_lines(text)}, depth);
  }

  void complain(const Place& place, const std::string& cause, const std::string& remedy) {
    deck_.complaints.push_back({place, cause, remedy});
  }

  Deck deck_;
  const ParmParseOptions& options_;
  int files_ = 0;
};

}  // namespace

Deck parse_parmparse_deck(std::string_view text, const std::string& file,
                          const ParmParseOptions& options) {
  return ParmParser(file, options).parse(text);
}

std::string format_parmparse_deck(const Deck& deck) {
  std::string text;
  for (const Deck::Block& block : deck.blocks()) {
    for (const auto& [key, entry] : block.entries) {
      text += fmt::format("{}{}{} =", block.name, block.name.empty() ? "" : ".", entry.name);
      for (const std::string& item : entry.items) text += fmt::format(" \"{}\"", item);
      text += '\n';
    }
  }
  return text;
}

std::filesystem::path find_named_file(const std::string& name, const Place& named_at) {
  std::filesystem::path beside = std::filesystem::path(named_at.file).parent_path() / name;
  std::error_code unreadable;
  if (std::filesystem::exists(name, unreadable) || !std::filesystem::exists(beside, unreadable))
    return name;
  return beside;
}

}  // namespace keel
