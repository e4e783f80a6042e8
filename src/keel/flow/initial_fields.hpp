#pragma once

#include "keel/flow/settings.hpp"

namespace keel::flow {

struct PointState {
  Real3 velocity{};
  double density = 1;
  Array<double, 2> tracers{};  ///< As stored, whichever their form.
  double temperature = 1;
};

/// The state at the start, at any point. Each thread needs its own copy.
class InitialFields {
 public:
  explicit InitialFields(const Settings& settings);

  /// In 2D, z is ignored.
  PointState operator()(Real3 position) const;

 private:
  PointState problem_at(const Real3& position) const;
  PointState convected_vortex(const Real3& position) const;
  PointState rayleigh_taylor(const Real3& position) const;
  PointState taylor_green(const Real3& position) const;

  InitialSettings initial_;
  Domain domain_;
  double time_;
  int last_tracer_;
  bool has_temperature_;
};

}  // namespace keel::flow
