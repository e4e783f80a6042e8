// What concerns a whole deck: unknown keys, the final verdict, and the reference tables.
#include "keel/input/keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "keel/input/complaints.hpp"
#include "keel/runtime/error.hpp"

namespace keel {
namespace {

constexpr const char* listing = "`keel keys ENGINE` lists what is known.";

constexpr std::size_t few_keys = 8;

}  // namespace

Keys::KnownBlock& Keys::known(const std::string& block) {
  const auto [found, is_new] = known_.try_emplace(lower_case(block), KnownBlock{.name = block});
  if (is_new) order_.push_back(found->first);
  return found->second;
}

std::vector<Section> Keys::sections(const std::string& prefix) {
  if (deck_ == nullptr) return {section(prefix + "N")};
  known(prefix + "0");  // Something for a misspelt block to be near to.
  std::vector<Section> found;
  for (const Deck::Block& block : deck_->blocks()) {
    if (lower_case(block.name).starts_with(prefix)) found.push_back(section(block.name));
  }
  return found;
}

std::string Keys::spelling(const std::string& block, const std::string& key) const {
  return naming_ == Naming::dotted && !block.empty() ? block + "." + key : key;
}

std::vector<Complaint> Keys::unknown_dotted_keys() const {
  std::vector<std::string> names;
  std::vector<std::string> open_prefixes;
  for (const auto& [lower, block] : known_) {
    if (block.takes_any_key) open_prefixes.push_back(lower + ".");
    for (const auto& [lower_key, key] : block.keys) names.push_back(spelling(block.name, key));
  }
  std::vector<Complaint> unknown;
  for (const Deck::Block& block : deck_->blocks()) {
    const std::string path = lower_case(block.name) + ".";
    const auto starts_path = [&](const std::string& prefix) { return path.starts_with(prefix); };
    if (std::any_of(open_prefixes.begin(), open_prefixes.end(), starts_path)) continue;
    const auto found = known_.find(lower_case(block.name));
    for (const auto& [lower, entry] : block.entries) {
      if (found != known_.end() && found->second.keys.contains(lower)) continue;

      const std::string name = spelling(block.name, entry.name);
      const bool will_be_shown = unknown.size() < most_complaints_shown;
      unknown.push_back({entry.place, fmt::format("unknown key \"{}\"", name),
                         (will_be_shown ? suggestion(name, names) : "") + listing});
    }
  }
  return unknown;
}

std::vector<Complaint> Keys::unknown_keys() const {
  if (naming_ == Naming::dotted) return unknown_dotted_keys();
  std::vector<std::string> block_names;
  block_names.reserve(known_.size());
  for (const auto& [name, block] : known_) block_names.push_back(block.name);

  std::vector<Complaint> unknown;

  for (const Deck::Block& block : deck_->blocks()) {
    const bool will_be_shown = unknown.size() < most_complaints_shown;
    const auto found = known_.find(lower_case(block.name));
    if (found == known_.end()) {
      if (block.entries.empty()) continue;
      unknown.push_back({block.place, fmt::format("unknown block <{}>", block.name),
                         (will_be_shown ? suggestion(block.name, block_names) : "") + listing});
      continue;
    }
    if (found->second.takes_any_key) continue;
    std::vector<std::string> key_names;
    for (const auto& [lower, name] : found->second.keys) key_names.push_back(name);
    for (const auto& [lower, entry] : block.entries) {
      if (found->second.keys.contains(lower)) continue;
      std::string hint;
      if (unknown.size() < most_complaints_shown) {
        hint = suggestion(entry.name, key_names);
        for (const auto& [name, other] : known_) {
          if (hint.empty() && other.keys.contains(lower)) {
            hint = fmt::format("Does it belong in <{}>? ", other.name);
          }
        }
      }
      unknown.push_back({entry.place,
                         fmt::format("unknown key \"{}\" in <{}>", entry.name, block.name),
                         hint + (key_names.size() <= few_keys
                                     ? fmt::format("It has: {}.", fmt::join(key_names, ", "))
                                     : listing)});
    }
  }
  return unknown;
}

std::vector<std::string> Keys::finish(bool allow_unknown) {
  std::vector<Complaint> errors = deck_->complaints;
  errors.insert(errors.end(), complaints_.begin(), complaints_.end());
  const std::vector<Complaint> unknown = unknown_keys();
  if (!allow_unknown) errors.insert(errors.end(), unknown.begin(), unknown.end());
  if (!errors.empty()) throw refusal_of(errors);

  std::vector<std::string> notes;
  if (!unknown.empty()) notes.push_back(format_complaints(unknown, "warning"));
  if (!ignored_.empty()) {
    notes.push_back(fmt::format("Keys without effect in keel: {}", fmt::join(ignored_, ", ")));
  }
  return notes;
}

std::string Keys::reference() const {
  std::string text;
  std::vector<std::string> open_blocks;
  for (const std::string& name : order_) {
    const KnownBlock& block = known_.at(name);
    if (naming_ == Naming::blocks) {
      text += fmt::format("### `<{}>`\n\n", block.name);
    } else if (block.rows.empty() && block.without_effect.empty()) {
      if (block.takes_any_key) open_blocks.push_back(block.name);
      continue;
    } else {
      text += block.name.empty() ? "### Without a prefix\n\n"
                                 : fmt::format("### `{}.`\n\n", block.name);
    }
    if (!block.rows.empty()) {
      text += fmt::format("| Key | Value | Default | Meaning |\n|---|---|---|---|\n{}\n\n",
                          fmt::join(block.rows, "\n"));
    }
    if (!block.without_effect.empty()) {
      text += fmt::format("Accepted without effect: `{}`.\n\n",
                          fmt::join(block.without_effect, "`, `"));
    }
    if (block.takes_any_key) text += "Any key is accepted, without effect.\n\n";
  }
  if (open_blocks.empty()) return text;
  return text +
         fmt::format("### Other prefixes\n\nAny key is accepted, without effect, under `{}.`.\n",
                     fmt::join(open_blocks, ".`, `"));
}

}  // namespace keel
