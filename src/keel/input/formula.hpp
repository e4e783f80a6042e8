#pragma once

#include <memory>
#include <string>

#include "keel/input/keys.hpp"
#include "keel/runtime/array.hpp"

namespace keel {

/// A function of x, y, z and r (the distance from the origin), written in a deck.
/// Each thread needs its own copy.
class Formula {
 public:
  /// Reads a key. Text that is no formula is recorded as a fault, and read as 0.
  static Formula read(Section& section, const std::string& key,
                      const std::optional<std::string>& fallback, const std::string& help);

  Formula(const Formula& other) : Formula(other.text_) {}
  Formula& operator=(const Formula&) = delete;
  ~Formula();

  double operator()(const Real3& position) const;

 private:
  explicit Formula(std::string text);

  struct Evaluator;
  std::string text_;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace keel
