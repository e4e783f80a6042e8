#pragma once

#include <memory>

#include "keel/wind/solver.hpp"

namespace keel::wind {

/// Every field that output can name: those of the state, derived ones, and means over time.
class NamedFields {
 public:
  /// Refuses an average of a field that there is not.
  explicit NamedFields(Solver& solver);

  /// 0 if the run has no such field.
  int width_of(const std::string& name) const;
  bool is_average(const std::string& name) const;
  std::vector<std::string> names() const;

  /// With its ghosts. A derived one is made afresh. Collective.
  std::shared_ptr<const Columns> get(const std::string& name) const;

  /// Takes the step just made into the means.
  void update_averages();

  std::vector<NamedField> averages();
  double& averaged_time() { return averaged_time_; }

 private:
  struct Recipe {
    int width;
    const Columns* stored = nullptr;
    Derived kind = Derived::function;
    UserFunction function;
  };

  void add_derived();
  std::shared_ptr<const Columns> make(const Recipe& recipe) const;

  Solver& solver_;
  const AverageSettings& settings_;
  std::map<std::string, Recipe> recipes_;
  std::map<std::string, Columns> averages_;
  double averaged_time_ = 0;
};

/// Such as velocity_x and velocity_y, with the numbers of their columns.
std::vector<std::pair<std::string, int>> component_names(const std::string& name, int width,
                                                         int dimensions);

}  // namespace keel::wind
