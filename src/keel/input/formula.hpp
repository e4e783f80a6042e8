#pragma once

#include <memory>
#include <string>

#include "keel/input/keys.hpp"
#include "keel/runtime/array.hpp"

namespace keel {

/// A function of x, y, z, r (the distance from the origin) and perhaps t, written in a deck.
/// It takes muParser's syntax and AMReX's. Each thread needs its own copy.
class Formula {
 public:
  enum class Of { space, space_and_time };

  /// Reads a key. Text that is no formula is recorded as a fault, and read as 0.
  static Formula read(Section& section, const std::string& key,
                      const std::optional<std::string>& fallback, const std::string& help,
                      Of variables = Of::space);

  Formula(const Formula& other) : Formula(other.source_) {}
  Formula(Formula&& other) noexcept;
  Formula& operator=(const Formula& other) { return *this = Formula(other); }
  Formula& operator=(Formula&& other) noexcept;
  ~Formula();

  double operator()(const Real3& position, double time = 0) const;

  bool depends_on_time() const { return source_.has_time; }

 private:
  struct Source {
    std::string text;
    int locals = 0;
    bool has_time = false;
  };
  explicit Formula(Source source);

  struct Evaluator;
  Source source_;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace keel
