// The names of GPU architectures, and which code runs on which card.
#pragma once

#include <compare>
#include <optional>
#include <string>

namespace keel::doctor {

/// What a piece of GPU code was compiled for, or what a card is.
struct Architecture {
  enum class Kind { sass, ptx, amd };

  Kind kind = Kind::sass;
  int capability = 0;  ///< NVIDIA: 10 * major + minor.
  std::string suffix;  ///< NVIDIA: "a", "f" or nothing. AMD: all after "gfx", as in "90a:xnack-".

  /// Reads sm_90, sm_90a, compute_80 or gfx90a:xnack-.
  static std::optional<Architecture> parse(const std::string& name);

  std::string name() const;
  bool is_amd() const { return kind == Kind::amd; }
  bool runs_on(const Architecture& card) const;

  /// How to build for this card, as a sentence.
  std::string rebuild_advice() const;

  friend auto operator<=>(const Architecture&, const Architecture&) = default;
};

}  // namespace keel::doctor
