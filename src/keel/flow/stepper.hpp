// One step on all levels at once: that of Almgren et al., J. Comput. Phys. 142 (1998), without
// subcycling. The solves span the levels, so none needs a synchronisation afterwards.
#pragma once

#include "keel/flow/diffusion.hpp"
#include "keel/flow/redistribution.hpp"
#include "keel/flow/survey.hpp"

namespace keel::flow {

/// Every member function is collective.
class Stepper {
 public:
  explicit Stepper(Grid& grid);

  /// Call it whenever the grid has a new mesh.
  void assign();

  /// Call it whenever the state has been set from outside.
  void adopt_state(double time);

  /// Merges small cells, projects the velocity and finds the hydrostatic pressure.
  void project_initial_state(double time);

  /// Improves the pressure gradient by a trial step, and keeps nothing else of that.
  void iterate_pressure(double time, double dt);

  /// Throws an Error with Status::solution_failed if the new state is not usable.
  void step(double time, double dt);

  const Extremes& extremes() const { return extremes_; }
  Survey& survey() { return survey_; }
  NodalProjection& projection() { return projection_; }
  Equations& equations() { return equations_; }

 private:
  void find_next_state(double dt);
  void find_expansion(Sheet& sheet, double progress, double rate);

  void keep_density_positive();
  void check_state(bool has_change);
  double largest_speed(double dt) const;
  NodalProjection::Problem projection_problem(double dt) const;

  Grid& grid_;
  Equations equations_;
  PressureCouplings couplings_;
  NodalProjection projection_;
  Diffusion diffusion_;
  Redistributor redistributor_;
  Survey survey_;
  Buffer<double> faces_{"face velocities"};
  Extremes extremes_{};
  bool has_uniform_density_ = false;
};

}  // namespace keel::flow
