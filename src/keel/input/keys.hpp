// Reading a key is also declaring it: one call gives its name, type, default, range and help. The
// same calls validate a deck and, run on no deck, list the keys. So code reads every key that it
// knows, whatever the values of the others.
#pragma once

#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "keel/input/deck.hpp"
#include "keel/runtime/portability.hpp"

namespace keel {

/// In place of a default.
inline constexpr std::nullopt_t required = std::nullopt;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Range {
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
  bool excludes_least = false;

  static Range above(double bound) { return {.least = bound, .excludes_least = true}; }
};

/// How many values a list has.
struct Count {
  std::size_t least = 0;
  std::size_t most = std::numeric_limits<std::size_t>::max();
  bool drops_surplus = false;

  static Count exactly(std::size_t count) { return {count, count}; }
  static Count at_least(std::size_t count) { return {.least = count}; }
  /// At least `count`, of which only the first `count` are read.
  static Count first(std::size_t count) { return {count, count, true}; }
};

/// The words that a key accepts, and those that name a feature which keel lacks.
struct Choices {
  std::vector<std::string> words;
  std::vector<std::string> lacking;
};

/// A number as people type it: 1e-3, +.5 or Fortran's 1.d-3. Nothing if any of the text is junk.
std::optional<double> parse_number(std::string_view text);

class Keys;

/// The keys of one block. A faulty or missing value is recorded and read as a harmless one.
class Section {
 public:
  double real(const std::string& key, std::optional<double> fallback, const std::string& help,
              const Range& range = {});
  Index integer(const std::string& key, std::optional<Index> fallback, const std::string& help,
                const Range& range = {});
  bool flag(const std::string& key, bool fallback, const std::string& help);
  std::string text(const std::string& key, const std::optional<std::string>& fallback,
                   const std::string& help);

  /// The items of a list, or the parts between commas. None if the key is absent.
  std::vector<std::string> list(const std::string& key, const std::string& help);

  /// The items of a list, or the parts between blanks. An empty fallback is spelt
  /// `std::vector<double>{}`, since `{}` means `required`. A faulty list has `count.least` values.
  std::vector<double> reals(const std::string& key,
                            const std::optional<std::vector<double>>& fallback,
                            const std::string& help, const Count& count = {},
                            const Range& range = {});
  std::vector<Index> integers(const std::string& key,
                              const std::optional<std::vector<Index>>& fallback,
                              const std::string& help, const Count& count = {},
                              const Range& range = {});

  /// All the items as one text, for a value that may hold blanks.
  std::string phrase(const std::string& key, const std::optional<std::string>& fallback,
                     const std::string& help);

  /// The enumerator whose number is the position of the given word.
  template <class Enum>
  Enum choice(const std::string& key, const std::optional<std::string>& fallback,
              const std::string& help, const Choices& choices) {
    return static_cast<Enum>(choose(key, fallback, help, choices));
  }

  /// Accepts keys that have no effect on the answer.
  void ignore(const std::vector<std::string>& keys);
  /// With dotted names, also the keys of the blocks below this one.
  void ignore_all();

  /// Refuses a key if it is given, as a feature that keel lacks.
  void refuse(const std::string& key, const std::string& feature);

  /// Records a fault in a key's value, unless the key already has one.
  void complain(const std::string& key, const std::string& cause, const std::string& remedy);

  /// The same block, whose required keys may be absent unless `needed`.
  Section needed_if(bool needed) const;

  const std::string& name() const { return name_; }

  /// A key as messages name it: with its block, if the deck's names are dotted.
  std::string spelling(const std::string& key) const;

  /// Where the key stands, or else its block or the deck.
  Place place_of(const std::string& key) const;

  /// Its number among the blocks, in the order in which the deck first mentions them.
  Index position() const;

  bool exists() const { return block_ != nullptr; }
  bool has(const std::string& key) const { return find(key) != nullptr; }

  /// The second word after a key that takes one value, if the user may have meant something by it.
  std::optional<std::string> surplus(const std::string& key) const;

  /// The keys that are given and start with a lower-case prefix.
  std::vector<std::string> keys_starting_with(const std::string& prefix) const;

  /// Whether all these keys were read without fault, so that checks across them make sense.
  bool sound(const std::vector<std::string>& keys) const;

 private:
  friend class Keys;
  Section(Keys& keys, std::string name);

  std::string path_of(const std::string& key) const;
  const Deck::Entry* find(const std::string& key) const;
  const Deck::Entry* declare(const std::string& key, const std::string& kind,
                             const std::optional<std::string>& fallback, const std::string& help);
  double number(const std::string& key, std::optional<double> fallback, const std::string& help,
                const Range& range, bool whole);
  std::vector<double> numbers(const std::string& key,
                              const std::optional<std::vector<double>>& fallback,
                              const std::string& help, const Count& count, const Range& range,
                              bool whole);
  std::optional<double> checked_number(const std::string& key, const std::string& text,
                                       const Range& range, bool whole);
  int choose(const std::string& key, const std::optional<std::string>& fallback,
             const std::string& help, const Choices& choices);

  Keys* keys_;
  std::string name_;
  const Deck::Block* block_;
  bool needed_ = true;
};

class Keys {
 public:
  /// Reads a deck, which must outlive this.
  explicit Keys(const Deck& deck) : deck_(&deck), naming_(deck.naming()) {}

  /// Reads nothing, to collect the declarations for reference().
  Keys() = default;
  explicit Keys(Naming naming) : naming_(naming) {}

  Section section(const std::string& name) { return {*this, name}; }

  /// The blocks whose names start with `prefix`, such as parthenon/output0 and parthenon/output1.
  std::vector<Section> sections(const std::string& prefix);

  bool has_block(const std::string& name) const {
    return deck_ != nullptr && deck_->find(name) != nullptr;
  }

  /// Whether this reads no deck.
  bool only_declares() const { return deck_ == nullptr; }

  bool has_complaints() const { return !complaints_.empty(); }

  /// Throws one Error that lists all that is wrong, keys never read included. Otherwise returns
  /// notes for the user, such as the keys that have no effect.
  std::vector<std::string> finish(bool allow_unknown);

  /// The declarations so far, as Markdown tables.
  std::string reference() const;

 private:
  friend class Section;

  struct KnownBlock {
    std::string name;
    std::map<std::string, std::string> keys;  ///< By lower-case name.
    std::set<std::string> faulty;
    std::vector<std::string> rows;
    std::vector<std::string> without_effect;
    bool takes_any_key = false;
  };

  KnownBlock& known(const std::string& block);
  std::string spelling(const std::string& block, const std::string& key) const;
  std::vector<Complaint> unknown_keys() const;
  std::vector<Complaint> unknown_dotted_keys() const;

  const Deck* deck_ = nullptr;
  Naming naming_ = Naming::blocks;
  std::map<std::string, KnownBlock> known_;  ///< By lower-case name.
  std::vector<std::string> order_;
  std::vector<Complaint> complaints_;
  std::vector<std::string> ignored_;
};

}  // namespace keel
