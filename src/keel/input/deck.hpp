#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace keel {

/// Where a user wrote something. Line 0 stands for the whole file, or for the command line.
struct Place {
  std::string file;
  int line = 0;
  std::string text;
};

/// Something wrong with the input.
struct Complaint {
  Place place;
  std::string cause;
  std::string remedy;
};

/// How a kind of deck writes the key `nx1` of the block `mesh`, and so how messages do.
enum class Naming {
  blocks,  ///< nx1 under <mesh>.
  dotted,  ///< mesh.nx1. Keys without a dot are in the block named "".
};

/// The keys of an input file as text, whatever its syntax. Letter case does not matter in names.
class Deck {
 public:
  struct Entry {
    std::string name;
    std::string value;  ///< What a key that takes one value reads.
    Place place;
    std::vector<std::string> items;  ///< The values of a list, where the syntax has lists.
  };

  struct Block {
    std::string name;
    Place place;
    std::map<std::string, Entry> entries;  ///< By lower-case name.
  };

  explicit Deck(std::string file, Naming naming = Naming::blocks)
      : file_(std::move(file)), naming_(naming) {}

  const std::string& file() const { return file_; }
  Naming naming() const { return naming_; }

  /// Adds the block unless it exists.
  Block& open(const std::string& block, const Place& place);

  /// The last value given for a key is the one that counts.
  void set(const std::string& block, const Entry& entry);

  /// Sets every key of `later`, and takes over its complaints.
  void overlay(const Deck& later);

  /// Null if absent.
  const Block* find(const std::string& block) const;
  const Entry* find(const std::string& block, const std::string& key) const;

  /// In the order of their first mention.
  const std::vector<Block>& blocks() const { return blocks_; }

  /// What the reader could not make sense of, to be reported with all else that is wrong.
  std::vector<Complaint> complaints;

  /// Whether its lines come from a checkpoint, and so mean what they meant to the run that wrote
  /// it.
  bool has_run = false;

 private:
  std::string file_;
  Naming naming_;
  std::vector<Block> blocks_;
  std::map<std::string, std::size_t> block_numbers_;
};

inline constexpr std::size_t largest_deck = 1 << 20;

/// The text of a deck. Refuses one that is missing, too large or not text.
std::string read_deck_text(const std::filesystem::path& path);

/// The lines of a text, whichever way they end, without byte order marks.
std::vector<std::string> split_lines(std::string_view text);

std::string lower_case(std::string_view text);

/// Without the blanks at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);

}  // namespace keel
