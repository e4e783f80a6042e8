// Sums and extremes over the whole state. All of these are collective.
#pragma once

#include <memory>

#include "keel/flow/nodal_projection.hpp"

namespace keel::flow {

/// Sums are over the fluid in all leaves.
struct Totals {
  double volume;
  double mass;
  double kinetic_energy;
  Real3 momentum;
  double tracer;
  double tracer_square;
  double expansion;
  double largest_speed;
};

/// What the fluid exerts on the body. In 2D it is per unit of depth.
struct Loads {
  Real3 pressure;
  Real3 friction;
  Real3 torque;
};

/// The mass that cells lack of some density, and that others have above it.
struct MassAbout {
  double lacking;
  double spare;
};

class Survey {
 public:
  explicit Survey(Grid& grid);
  ~Survey();

  /// Of the present state. The change of speed is from the next one, which holds the state before.
  Extremes extremes(bool has_change);

  /// Where `Extremes::unsound` points, and what is wrong there.
  std::string describe_unsound(const Extremes& extremes);

  Totals totals(const Sheet& sheet);
  MassAbout mass_about(const Sheet& sheet, double density);
  Loads loads(const PressureView& pressure);

 private:
  struct Reductions;
  Grid& grid_;
  std::unique_ptr<Reductions> reductions_;
};

}  // namespace keel::flow
