#include "keel/input/deck.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "keel/runtime/error.hpp"

namespace keel {

Deck::Block& Deck::open(const std::string& block, const Place& place) {
  const auto [found, is_new] = block_numbers_.try_emplace(lower_case(block), blocks_.size());
  if (is_new) blocks_.push_back({.name = block, .place = place});
  return blocks_[found->second];
}

void Deck::set(const std::string& block, const Entry& entry) {
  open(block, entry.place).entries[lower_case(entry.name)] = entry;
}

void Deck::overlay(const Deck& later) {
  for (const Block& block : later.blocks_) {
    open(block.name, block.place);
    for (const auto& [name, entry] : block.entries) set(block.name, entry);
  }
  complaints.insert(complaints.end(), later.complaints.begin(), later.complaints.end());
}

const Deck::Entry* Deck::find(const std::string& block, const std::string& key) const {
  const Block* const found = find(block);
  if (found == nullptr) return nullptr;
  const auto entry = found->entries.find(lower_case(key));
  return entry == found->entries.end() ? nullptr : &entry->second;
}

const Deck::Block* Deck::find(const std::string& block) const {
  const auto found = block_numbers_.find(lower_case(block));
  return found == block_numbers_.end() ? nullptr : &blocks_[found->second];
}

std::string read_deck_text(const std::filesystem::path& path) {
  const auto refusal = [&](const std::string& reason, const std::string& remedy) {
    return Error(Status::bad_input, fmt::format("cannot read {}: {}", path.string(), reason),
                 remedy);
  };
  std::ifstream file(path, std::ios::binary);
  std::string text(largest_deck + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.eof() && file.fail()) throw refusal(std::strerror(errno), "Check the path.");
  text.resize(file.gcount());
  if (text.find('\0') != std::string::npos) {
    throw refusal("it is a binary or UTF-16 file, not a deck",
                  "Save a deck as UTF-8 or ASCII. A checkpoint goes after --restart.");
  }
  if (text.size() > largest_deck) {
    throw refusal("it is larger than the limit of 1 MiB for a deck", "Check that it is a deck.");
  }
  return text;
}

std::vector<std::string> split_lines(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr char dos_end_of_file = '\x1A';
  if (text.ends_with(dos_end_of_file)) text.remove_suffix(1);
  std::vector<std::string> lines;
  while (!text.empty()) {
    while (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
  }
  return lines;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\f", "\xC2\xA0", "\xE2\x80\x8B"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

}  // namespace keel
