#include "keel/input/yaml_deck.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "keel/input/complaints.hpp"

namespace keel {
namespace {

std::string dotted(const std::string& block, const std::string& key) {
  return block.empty() ? key : block + "." + key;
}

/// Word processors curl the quotes around a value, and YAML takes those as letters.
std::string unquoted(std::string_view value) {
  for (const auto& [open, close] :
       {std::pair<std::string_view, std::string_view>{"“", "”"}, {"‘", "’"}}) {
    if (value.starts_with(open) && value.ends_with(close))
      return std::string(value.substr(open.size(), value.size() - open.size() - close.size()));
  }
  return std::string(value);
}

/// Copies one YAML text into a deck.
class Flattener {
 public:
  /// `whole` is the place of every value, unless it has line 1.
  Flattener(Deck& deck, Place whole, std::string_view text, std::vector<std::string> adding_up)
      : deck_(deck),
        whole_(std::move(whole)),
        lines_(split_lines(text)),
        adding_up_(std::move(adding_up)) {}

  YAML::Node load() const {
    std::string text;
    for (std::string line : lines_) {
      // Text copied from a web page is indented with no-break spaces.
      for (auto at = line.find("\xC2\xA0"); at != std::string::npos;
           at = line.find("\xC2\xA0", at)) {
        line.erase(at, 1)[at] = ' ';
      }
      text += line + '\n';
    }
    try {
      return YAML::Load(text);
    } catch (const YAML::DeepRecursion& error) {
      refuse_depth(place_at(error.mark));
    } catch (const YAML::Exception& error) {
      const Place place = place_at(error.mark);
      refuse(place, "this is not valid YAML: " + error.msg,
             is_indented_with_tab(place.line)
                 ? "This line, or one beside it, is indented with a tab. Use spaces."
                 : "Check this line and the one before it. Indent with spaces, and close each "
                   "bracket.");
    }
  }

  void add(const std::string& block, const std::string& key, const YAML::Node& node,
           const Place& place, int depth) {
    const std::string name = dotted(block, key);
    spend(place, name.size() + place.text.size(), depth);
    if (node.IsMap()) {
      add_map(name, node, place, depth);
    } else if (node.IsSequence() && node.size() > 0 && node[0].IsMap()) {
      add_items(name, node, place, depth);
    } else if (node.IsSequence()) {
      Deck::Entry entry{.name = key, .place = place};
      for (const YAML::Node& item : node) entry.items.push_back(row_of(item, place, depth + 1));
      entry.value = fmt::format("{}", fmt::join(entry.items, ", "));
      set(block, entry);
    } else {
      set(block, {.name = key, .value = row_of(node, place, depth), .place = place});
    }
  }

  void add_map(const std::string& name, const YAML::Node& map, const Place& place, int depth) {
    deck_.open(name, place);
    std::set<std::string> seen;
    for (const auto& pair : map) {
      const Place here = place_at(pair.first.Mark());
      const std::string key = row_of(pair.first, here, depth);
      if (is_slip(key, pair.second, here)) continue;
      if (key == "<<" && pair.second.IsMap()) {
        add_merged(name, pair.second, map, depth + 1);
      } else if (seen.insert(lower_case(key)).second) {
        add(name, key, pair.second, here, depth + 1);
      } else if (!repeats(name, key, pair.second)) {
        deck_.complaints.push_back(
            {here, fmt::format("\"{}\" is given twice", dotted(name, key)),
             "Remove one. If a new list item starts here, put - before it."});
      }
    }
  }

  [[noreturn]] static void refuse(const Place& place, const std::string& cause,
                                  const std::string& remedy) {
    throw refusal_of({{place, cause, remedy}});
  }

 private:
  [[noreturn]] static void refuse_depth(const Place& place) {
    refuse(place, fmt::format("the deck is nested deeper than the limit of {}", deepest_yaml),
           "Look for an alias that refers to itself.");
  }

  bool is_indented_with_tab(int line) const {
    for (int at = std::max(line - 2, 0); at <= line && at < std::ssize(lines_); ++at) {
      if (lines_[at].find('\t') < lines_[at].find_first_not_of(" \t")) return true;
    }
    return false;
  }

  /// Between braces, a decimal comma or a colon without a space makes a key with no value.
  bool is_slip(const std::string& key, const YAML::Node& value, const Place& place) {
    if (!value.IsNull() || key.empty()) return false;
    const bool is_number = std::isdigit(static_cast<unsigned char>(key[0])) != 0;
    if (!is_number && key.find(':') == std::string::npos) return false;
    deck_.complaints.push_back(
        {place, fmt::format("\"{}\" is read as a key with no value", key),
         is_number ? "Write decimals with a point, not a comma." : "Put a space after the colon."});
    return true;
  }

  Place place_at(const YAML::Mark& mark) const {
    constexpr std::size_t longest_quote = 300;
    if (whole_.line == 0 || lines_.empty()) return whole_;
    const int line = std::clamp(mark.line, 0, static_cast<int>(lines_.size()) - 1);
    return {whole_.file, line + 1, lines_[line].substr(0, longest_quote)};
  }

  void spend(const Place& place, std::size_t bytes, int depth) {
    if (depth > deepest_yaml) refuse_depth(place);
    bytes_ += bytes;
    if (++values_ <= most_yaml_values && bytes_ <= most_yaml_bytes) return;
    refuse(place,
           fmt::format("the deck expands past the limit of {} values or {} MiB", most_yaml_values,
                       most_yaml_bytes >> 20),
           "Use fewer aliases, or shorter tables.");
  }

  /// A value, or a list of values with blanks between them.
  std::string row_of(const YAML::Node& node, const Place& place, int depth) {
    spend(place, node.IsScalar() ? node.Scalar().size() : 0, depth);
    if (node.IsMap()) {
      refuse(place_at(node.Mark()), "there are keys here, where a value belongs",
             "Check the indentation and the colons.");
    }
    if (!node.IsSequence()) return node.IsScalar() ? unquoted(trimmed(node.Scalar())) : "";
    std::string row;
    for (const YAML::Node& item : node)
      row.append(row.empty() ? "" : " ").append(row_of(item, place, depth + 1));
    return row;
  }

  void add_items(const std::string& name, const YAML::Node& list, const Place& place, int depth) {
    deck_.open(name, place);
    int number = 0;
    for (const YAML::Node& item : list) {
      const Place here = place_at(item.Mark());
      if (!item.IsMap()) {
        refuse(here, fmt::format("an item of \"{}\" has no keys, unlike the first", name),
               "Check the indentation and the colons.");
      }
      if (item.size() == 1 && item.begin()->second.IsMap()) {
        add_map(name, item, place, depth + 1);
      } else {
        add(name, std::to_string(number++), item, here, depth + 1);
      }
    }
  }

  /// YAML's merge key, which gives way to the map's own keys.
  void add_merged(const std::string& name, const YAML::Node& merged, const YAML::Node& own,
                  int depth) {
    for (const auto& pair : merged) {
      const Place here = place_at(pair.first.Mark());
      const std::string key = row_of(pair.first, here, depth);
      spend(here, own.size(), depth);
      if (!own[key]) add(name, key, pair.second, here, depth + 1);
    }
  }

  bool repeats(const std::string& block, const std::string& key, const YAML::Node& node) const {
    const Deck::Entry* const earlier = deck_.find(block, key);
    return earlier != nullptr && node.IsScalar() && earlier->value == node.Scalar();
  }

  void set(const std::string& block, Deck::Entry entry) {
    const Deck::Entry* const earlier = deck_.find(block, entry.name);
    const auto ends_block = [&](const std::string& end) { return block.ends_with(end); };
    if (earlier != nullptr && std::any_of(adding_up_.begin(), adding_up_.end(), ends_block)) {
      if (entry.items.empty()) entry.items = {entry.value};
      entry.items.insert(entry.items.end(), earlier->items.begin(), earlier->items.end());
      if (earlier->items.empty()) entry.items.push_back(earlier->value);
      spend(entry.place, entry.items.size() * sizeof(std::string), 0);
    } else if (earlier != nullptr && earlier->value != entry.value && whole_.line > 0) {
      deck_.complaints.push_back(
          {entry.place, fmt::format("\"{}\" is given twice", dotted(block, entry.name)),
           fmt::format("Remove this one, or that on line {}.", earlier->place.line)});
    }
    deck_.set(block, entry);
  }

  Deck& deck_;
  Place whole_;
  std::vector<std::string> lines_;
  std::vector<std::string> adding_up_;
  int values_ = 0;
  std::size_t bytes_ = 0;
};

/// Drops a key and all below it. If `stays_open`, its block keeps its place among the others.
void erase(Deck& deck, const std::string& name, bool stays_open) {
  const std::string gone = lower_case(name);
  const auto is_gone = [&](const std::string& path) {
    return (lower_case(path) + ".").starts_with(gone + ".");
  };
  Deck rest(deck.file(), deck.naming());
  rest.complaints = deck.complaints;
  for (const Deck::Block& block : deck.blocks()) {
    if (!is_gone(block.name) || (stays_open && lower_case(block.name) == gone))
      rest.open(block.name, block.place);
    for (const auto& [key, entry] : block.entries) {
      if (!is_gone(dotted(block.name, key))) rest.set(block.name, entry);
    }
  }
  deck = std::move(rest);
}

void add_override(Deck& deck, const std::string& text) {
  const Place place{.file = "command line", .text = text};
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    Flattener::refuse(place, fmt::format("\"{}\" is not an override", text),
                      "Write it as in realms.0.output.output_frequency=10.");
  }
  std::string name(trimmed(std::string_view(text).substr(0, equals)));
  std::replace(name.begin(), name.end(), '/', '.');
  std::size_t start = 0;
  for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', start)) {
    deck.open(name.substr(0, dot), place);
    start = dot + 1;
  }
  Flattener value(deck, place, text.substr(equals + 1), {});
  const YAML::Node node = value.load();
  erase(deck, name, node.IsMap());
  value.add(name.substr(0, start > 0 ? start - 1 : 0), name.substr(start), node, place, 0);
}

}  // namespace

Deck parse_yaml_deck(std::string_view text, const std::string& file,
                     const std::vector<std::string>& overrides,
                     const std::vector<std::string>& adding_up) {
  Deck deck(file, Naming::dotted);
  Flattener flattener(deck, {.file = file, .line = 1}, text, adding_up);
  const YAML::Node root = flattener.load();
  if (!root.IsMap()) {
    Flattener::refuse({.file = file}, "the deck has no keys", "Write each as name: value.");
  }
  flattener.add_map("", root, {.file = file}, 0);
  for (const std::string& override : overrides) add_override(deck, override);
  return deck;
}

}  // namespace keel
