// Reading and checking single values.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "keel/input/complaints.hpp"
#include "keel/input/keys.hpp"

namespace keel {
namespace {

constexpr double largest_exact_integer = 9007199254740992.0;

std::string describe(const Range& range) {
  const bool has_least = range.least > -largest_exact_integer;
  const bool has_most = range.most < largest_exact_integer;
  if (range.least == range.most) return fmt::format("{}", range.least);
  if (range.excludes_least) {
    return fmt::format("above {}", range.least) +
           (has_most ? fmt::format(" and at most {}", range.most) : "");
  }
  if (has_least && has_most) return fmt::format("from {} to {}", range.least, range.most);
  if (has_least) return fmt::format("at least {}", range.least);
  return has_most ? fmt::format("at most {}", range.most) : "";
}

bool contains(const Range& range, double value) {
  return value <= range.most && (range.excludes_least ? value > range.least : value >= range.least);
}

double harmless_in(const Range& range) {
  return contains(range, 1) ? 1 : std::min(range.least + 1, range.most);
}

std::string kind_of_number(const std::string& noun, const Range& range) {
  const std::string bounds = describe(range);
  return bounds.empty() ? noun : noun + ", " + bounds;
}

std::vector<std::string> parts_between(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const auto part = trimmed(text.substr(0, end)); !part.empty()) parts.emplace_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

/// As in "5 * 0.01" or "1 e-3". C's comments are remarks.
bool continues_a_number(const std::string& word) {
  if (parse_number(word) || word.empty() || word.starts_with("//") || word.starts_with("/*"))
    return false;
  return word == "-" || std::string_view("*/^+").find(word[0]) != std::string_view::npos ||
         parse_number("1" + word);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  std::string plain = lower_case(text);
  if (plain.starts_with(typeset_minus)) plain.replace(0, typeset_minus.size(), 1, '-');
  if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
  std::replace(plain.begin(), plain.end(), 'd', 'e');
  double value = 0;
  const char* const end = plain.data() + plain.size();
  const auto [stop, error] = std::from_chars(plain.data(), end, value);
  if (error != std::errc() || stop != end || std::isnan(value)) return std::nullopt;
  return value;
}

Section::Section(Keys& keys, std::string name)
    : keys_(&keys),
      name_(std::move(name)),
      block_(keys.deck_ != nullptr ? keys.deck_->find(name_) : nullptr) {
  keys.known(name_);
}

Section Section::needed_if(bool needed) const {
  Section copy = *this;
  copy.needed_ = needed_ && needed;
  return copy;
}

std::string Section::spelling(const std::string& key) const { return keys_->spelling(name_, key); }

std::string Section::path_of(const std::string& key) const {
  return keys_->naming_ == Naming::dotted ? spelling(key) : name_ + "/" + key;
}

const Deck::Entry* Section::find(const std::string& key) const {
  if (block_ == nullptr) return nullptr;
  const auto found = block_->entries.find(lower_case(key));
  return found == block_->entries.end() ? nullptr : &found->second;
}

const Deck::Entry* Section::declare(const std::string& key, const std::string& kind,
                                    const std::optional<std::string>& fallback,
                                    const std::string& help) {
  Keys::KnownBlock& known = keys_->known(name_);
  if (known.keys.emplace(lower_case(key), key).second && keys_->deck_ == nullptr) {
    known.rows.push_back(
        fmt::format("| `{}` | {} | {} | {} |", key, kind, fallback.value_or("required"), help));
  }
  const Deck::Entry* const entry = find(key);
  if (entry == nullptr && !fallback && needed_) {
    const std::string owner = keys_->naming_ == Naming::dotted ? "the deck" : "<" + name_ + ">";
    complain(key, fmt::format("{} lacks the key \"{}\"", owner, spelling(key)),
             fmt::format("Add it ({}). {}", kind, help));
  }
  return entry;
}

void Section::complain(const std::string& key, const std::string& cause,
                       const std::string& remedy) {
  if (keys_->deck_ == nullptr || !keys_->known(name_).faulty.insert(key).second) return;
  keys_->complaints_.push_back({place_of(key), cause, remedy});
}

Index Section::position() const {
  return block_ == nullptr ? 0 : block_ - keys_->deck_->blocks().data();
}

Place Section::place_of(const std::string& key) const {
  if (const Deck::Entry* const entry = find(key)) return entry->place;
  if (block_ != nullptr && !block_->place.file.empty()) return block_->place;
  return {.file = keys_->deck_ != nullptr ? keys_->deck_->file() : ""};
}

std::optional<std::string> Section::surplus(const std::string& key) const {
  const Deck::Entry* const entry = find(key);
  if (entry == nullptr || entry->items.size() < 2 ||
      (keys_->deck_->has_run && entry->place.line > 0))
    return std::nullopt;
  return entry->items[1];
}

std::vector<std::string> Section::keys_starting_with(const std::string& prefix) const {
  std::vector<std::string> keys;
  if (block_ == nullptr) return keys;
  for (const auto& [lower, entry] : block_->entries) {
    if (lower.starts_with(prefix)) keys.push_back(entry.name);
  }
  return keys;
}

bool Section::sound(const std::vector<std::string>& keys) const {
  const auto& faulty = keys_->known(name_).faulty;
  return std::none_of(keys.begin(), keys.end(), [&](auto& key) { return faulty.contains(key); });
}

std::optional<double> Section::checked_number(const std::string& key, const std::string& text,
                                              const Range& range, bool whole) {
  const std::optional<double> value = parse_number(text);
  const std::string subject = fmt::format("{} = \"{}\"", spelling(key), text);
  if (!value) {
    const bool has_comma = text.find(',') != std::string::npos;
    complain(
        key, subject + " is not a number",
        has_comma
            ? "Write each number with a decimal point and no commas, and part a list with blanks."
            : "Write a plain number such as 16, 0.25 or 1e-3; comments start with #.");
  } else if (whole && (*value != std::floor(*value) || std::abs(*value) >= largest_exact_integer)) {
    complain(key, subject + " is not a whole number below 2^53", "Round it.");
  } else if (!contains(range, *value)) {
    const std::string bounds = describe(range);
    complain(
        key, subject + " is out of range",
        fmt::format("It must be {}.", bounds.empty() || std::isinf(*value) ? "finite" : bounds));
  } else {
    return value;
  }
  return std::nullopt;
}

double Section::number(const std::string& key, std::optional<double> fallback,
                       const std::string& help, const Range& range, bool whole) {
  std::optional<std::string> shown;
  if (fallback) shown = std::isfinite(*fallback) ? fmt::format("{}", *fallback) : "none";
  const Deck::Entry* const entry =
      declare(key, kind_of_number(whole ? "integer" : "number", range), shown, help);
  const double harmless = fallback.value_or(harmless_in(range));
  if (const std::optional<std::string> word = surplus(key)) {
    keys_->ignored_.push_back("all but the first value of " + path_of(key));
    if (continues_a_number(*word)) {
      complain(key,
               fmt::format("{} = \"{}\" is not one number", spelling(key),
                           fmt::join(find(key)->items, " ")),
               "Write the result as a plain number without blanks, such as 0.05 or 1e-3.");
    }
  }
  if (entry == nullptr || (fallback && parse_number(entry->value) == fallback)) return harmless;
  return checked_number(key, entry->value, range, whole).value_or(harmless);
}

std::vector<double> Section::numbers(const std::string& key,
                                     const std::optional<std::vector<double>>& fallback,
                                     const std::string& help, const Count& count,
                                     const Range& range, bool whole) {
  std::optional<std::string> shown;
  if (fallback) shown = fallback->empty() ? "none" : fmt::format("{}", fmt::join(*fallback, " "));
  const Deck::Entry* const entry =
      declare(key, kind_of_number(whole ? "integers" : "numbers", range), shown, help);
  std::vector<double> harmless(count.least, harmless_in(range));
  if (entry == nullptr) return fallback.value_or(harmless);

  std::vector<std::string> items =
      entry->items.empty() ? parts_between(entry->value, " \t") : entry->items;
  if (count.drops_surplus) items.resize(std::min(items.size(), count.most));
  std::vector<double> values;
  for (const std::string& item : items) {
    const std::optional<double> value = checked_number(key, item, range, whole);
    if (!value) return harmless;
    values.push_back(*value);
  }
  if (values.size() >= count.least && values.size() <= count.most) return values;
  const bool is_short = values.size() < count.least;
  complain(
      key,
      fmt::format("{} has {} value{}", spelling(key), values.size(), values.size() == 1 ? "" : "s"),
      fmt::format("Give it {}{}. {}",
                  count.least == count.most ? ""
                  : is_short                ? "at least "
                                            : "at most ",
                  is_short ? count.least : count.most, help));
  return harmless;
}

std::vector<double> Section::reals(const std::string& key,
                                   const std::optional<std::vector<double>>& fallback,
                                   const std::string& help, const Count& count,
                                   const Range& range) {
  return numbers(key, fallback, help, count, range, false);
}

std::vector<Index> Section::integers(const std::string& key,
                                     const std::optional<std::vector<Index>>& fallback,
                                     const std::string& help, const Count& count,
                                     const Range& range) {
  std::optional<std::vector<double>> as_reals;
  if (fallback) as_reals.emplace(fallback->begin(), fallback->end());
  const std::vector<double> values = numbers(key, as_reals, help, count, range, true);
  return {values.begin(), values.end()};
}

double Section::real(const std::string& key, std::optional<double> fallback,
                     const std::string& help, const Range& range) {
  return number(key, fallback, help, range, false);
}

Index Section::integer(const std::string& key, std::optional<Index> fallback,
                       const std::string& help, const Range& range) {
  return static_cast<Index>(number(key, fallback, help, range, true));
}

bool Section::flag(const std::string& key, bool fallback, const std::string& help) {
  const Deck::Entry* const entry = declare(key, "true or false", fallback ? "true" : "false", help);
  if (entry == nullptr) return fallback;
  const std::string word = lower_case(entry->value);
  for (const char* yes : {"true", "t", "yes", "on", ".true."}) {
    if (word == yes) return true;
  }
  for (const char* no : {"false", "f", "no", "off", ".false."}) {
    if (word == no) return false;
  }
  // ParmParse takes any number, where a Parthenon deck's 2 is more likely a slip.
  const std::optional<double> value = parse_number(word);
  if (value && (*value == 0 || *value == 1 || keys_->naming_ == Naming::dotted)) return *value != 0;
  complain(key, fmt::format("{} = \"{}\" is neither true nor false", spelling(key), entry->value),
           "Write true or false.");
  return fallback;
}

std::string Section::text(const std::string& key, const std::optional<std::string>& fallback,
                          const std::string& help) {
  const Deck::Entry* const entry = declare(key, "text", fallback, help);
  return entry != nullptr ? entry->value : fallback.value_or("");
}

std::string Section::phrase(const std::string& key, const std::optional<std::string>& fallback,
                            const std::string& help) {
  const std::string first = text(key, fallback, help);
  return has(key) && !find(key)->items.empty() ? fmt::format("{}", fmt::join(find(key)->items, " "))
                                               : first;
}

std::vector<std::string> Section::list(const std::string& key, const std::string& help) {
  const Deck::Entry* const entry = declare(key, "list", "", help);
  if (entry == nullptr) return {};
  return entry->items.empty() ? parts_between(entry->value, ",") : entry->items;
}

int Section::choose(const std::string& key, const std::optional<std::string>& fallback,
                    const std::string& help, const Choices& choices) {
  const std::string offer = fmt::format("{}", fmt::join(choices.words, ", "));
  const Deck::Entry* const entry = declare(key, offer, fallback, help);
  const auto position = [](const std::vector<std::string>& words, const std::string& word) {
    const auto found = std::find_if(words.begin(), words.end(), [&](const std::string& known) {
      return lower_case(known) == lower_case(word);
    });
    return found == words.end() ? -1 : static_cast<int>(found - words.begin());
  };
  if (entry != nullptr) {
    if (const int chosen = position(choices.words, entry->value); chosen >= 0) return chosen;
    if (position(choices.lacking, entry->value) >= 0) {
      complain(key, fmt::format("keel does not have {} = {}", spelling(key), entry->value),
               fmt::format("Use one of: {}.", offer));
    } else {
      complain(key, fmt::format("{} = \"{}\" is not a known choice", spelling(key), entry->value),
               suggestion(entry->value, choices.words) + fmt::format("Use one of: {}.", offer));
    }
  }
  return std::max(0, position(choices.words, fallback.value_or("")));
}

void Section::ignore(const std::vector<std::string>& keys) {
  Keys::KnownBlock& known = keys_->known(name_);
  for (const std::string& key : keys) {
    if (!known.keys.emplace(lower_case(key), key).second) continue;
    known.without_effect.push_back(key);
    if (has(key)) keys_->ignored_.push_back(path_of(key));
  }
}

void Section::ignore_all() {
  keys_->known(name_).takes_any_key = true;
  if (exists() && !block_->entries.empty()) keys_->ignored_.push_back(path_of("*"));
}

void Section::refuse(const std::string& key, const std::string& feature) {
  keys_->known(name_).keys.emplace(lower_case(key), key);
  if (has(key))
    complain(key, "keel does not have " + feature, fmt::format("Remove \"{}\".", spelling(key)));
}

}  // namespace keel
