// A place in a deck's tree of maps and lists, and the readers of the deck's larger parts.
#pragma once

#include "keel/wind/settings.hpp"

namespace keel::wind {

class DeckNode : public Section {
 public:
  DeckNode(Keys& keys, const std::string& name) : Section(keys.section(name)), keys_(&keys) {}

  /// The map under a key. If this map is absent, so is the need for its required keys.
  DeckNode operator[](const std::string& key) const;

  /// The same, for a map that may be left out, or left empty.
  DeckNode optional(const std::string& key) const;

  /// The maps of a list. To declare keys, there is one.
  std::vector<DeckNode> items(const std::string& key) const;

  /// Whether the keys are only being listed, or else this is in the deck.
  bool is_wanted() const { return keys_->only_declares() || exists(); }
  bool is_wanted(const std::string& key) const { return keys_->only_declares() || has(key); }

  /// Two values are taken as three, with a zero.
  Vec3 vector(const std::string& key, const std::optional<Vec3>& fallback, const std::string& help);
  Vec3 direction(const std::string& key, const Vec3& fallback, const std::string& help);
  Targets targets(const std::string& key, const std::string& help, bool is_required = true);
  Table table(const std::string& key, std::size_t values, const std::string& help);

  /// The function that `user_function_name` and `user_function_parameters` give to a field.
  std::optional<UserFunction> function(const std::string& field, bool is_on_wall = false);

  /// Refuses a key, or a map, as a feature that keel lacks.
  void lacks(const std::string& key, const std::string& feature);

  /// Refuses a flag unless it is absent or has the one value that keel has.
  void insist(const std::string& key, bool value, const std::string& feature);

  /// Accepts a map or a list of maps that has no effect.
  void pass_over(const std::string& key);

 private:
  DeckNode(Keys& keys, const Section& section, bool is_needed)
      : Section(section.needed_if(is_needed)), keys_(&keys), is_needed_(is_needed) {}

  Keys* keys_;
  bool is_needed_ = true;
};

/// The function that a deck means by a name, for a field. Nothing if keel has none.
std::optional<UserFunction::Kind> function_named(const std::string& name, const std::string& field);

void read_options(const DeckNode& realm, Settings& settings);
void read_boundaries(const DeckNode& realm, Settings& settings);
void read_motion(const DeckNode& realm, Settings& settings);
void read_boundary_layer(const DeckNode& realm, Settings& settings);
void read_outputs(const DeckNode& realm, Settings& settings);

}  // namespace keel::wind
