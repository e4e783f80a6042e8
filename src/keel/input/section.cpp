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
    complain(key, fmt::format("<{}> lacks the key \"{}\"", name_, key),
             fmt::format("Add it ({}). {}", kind, help));
  }
  return entry;
}

void Section::complain(const std::string& key, const std::string& cause,
                       const std::string& remedy) {
  if (keys_->deck_ == nullptr || !keys_->known(name_).faulty.insert(key).second) return;
  const Deck::Entry* const entry = find(key);
  const Place place = entry != nullptr    ? entry->place
                      : block_ != nullptr ? block_->place
                                          : Place{.file = keys_->deck_->file()};
  keys_->complaints_.push_back({place, cause, remedy});
}

bool Section::sound(const std::vector<std::string>& keys) const {
  const auto& faulty = keys_->known(name_).faulty;
  return std::none_of(keys.begin(), keys.end(), [&](auto& key) { return faulty.contains(key); });
}

double Section::number(const std::string& key, std::optional<double> fallback,
                       const std::string& help, const Range& range, bool whole) {
  const std::string bounds = describe(range);
  const std::string kind = (whole ? "integer" : "number") + (bounds.empty() ? "" : ", " + bounds);
  std::optional<std::string> shown;
  if (fallback) shown = std::isfinite(*fallback) ? fmt::format("{}", *fallback) : "none";
  const Deck::Entry* const entry = declare(key, kind, shown, help);
  const double harmless =
      fallback.value_or(contains(range, 1) ? 1 : std::min(range.least + 1, range.most));
  if (entry == nullptr) return harmless;

  const std::optional<double> value = parse_number(entry->value);
  const std::string subject = fmt::format("{} = \"{}\"", key, entry->value);
  if (!value) {
    const bool has_comma = entry->value.find(',') != std::string::npos;
    complain(key, subject + " is not a number",
             has_comma ? "Write one number, with a decimal point and no commas."
                       : "Write a plain number such as 16, 0.25 or 1e-3; comments start with #.");
  } else if (whole && (*value != std::floor(*value) || std::abs(*value) >= largest_exact_integer)) {
    complain(key, subject + " is not a whole number below 2^53", "Round it.");
  } else if (!contains(range, *value) && value != fallback) {
    complain(
        key, subject + " is out of range",
        fmt::format("It must be {}.", bounds.empty() || std::isinf(*value) ? "finite" : bounds));
  } else {
    return *value;
  }
  return harmless;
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
  if (word == "true" || word == "1" || word == "yes" || word == ".true.") return true;
  if (word == "false" || word == "0" || word == "no" || word == ".false.") return false;
  complain(key, fmt::format("{} = \"{}\" is neither true nor false", key, entry->value),
           "Write true or false.");
  return fallback;
}

std::string Section::text(const std::string& key, const std::optional<std::string>& fallback,
                          const std::string& help) {
  const Deck::Entry* const entry = declare(key, "text", fallback, help);
  return entry != nullptr ? entry->value : fallback.value_or("");
}

std::vector<std::string> Section::list(const std::string& key, const std::string& help) {
  const Deck::Entry* const entry = declare(key, "list", "", help);
  std::vector<std::string> items;
  for (std::string_view rest = entry != nullptr ? std::string_view(entry->value) : "";
       !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    if (const auto item = trimmed(rest.substr(0, comma)); !item.empty()) items.emplace_back(item);
    rest.remove_prefix(std::min(comma + 1, rest.size()));
  }
  return items;
}

int Section::choose(const std::string& key, const std::optional<std::string>& fallback,
                    const std::string& help, const Choices& choices) {
  const std::string offer = fmt::format("{}", fmt::join(choices.words, ", "));
  const Deck::Entry* const entry = declare(key, offer, fallback, help);
  const auto position = [](const std::vector<std::string>& words, const std::string& word) {
    const auto found = std::find(words.begin(), words.end(), lower_case(word));
    return found == words.end() ? -1 : static_cast<int>(found - words.begin());
  };
  if (entry != nullptr) {
    if (const int chosen = position(choices.words, entry->value); chosen >= 0) return chosen;
    if (position(choices.lacking, entry->value) >= 0) {
      complain(key, fmt::format("keel does not have {} = {}", key, entry->value),
               fmt::format("Use one of: {}.", offer));
    } else {
      complain(key, fmt::format("{} = \"{}\" is not a known choice", key, entry->value),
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
    if (has(key)) keys_->ignored_.push_back(name_ + "/" + key);
  }
}

void Section::ignore_all() {
  keys_->known(name_).takes_any_key = true;
  if (exists() && !block_->entries.empty()) keys_->ignored_.push_back(name_ + "/*");
}

void Section::refuse(const std::string& key, const std::string& feature) {
  keys_->known(name_).keys.emplace(lower_case(key), key);
  if (has(key)) complain(key, "keel does not have " + feature, fmt::format("Remove \"{}\".", key));
}

}  // namespace keel
