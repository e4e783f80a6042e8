#pragma once

#include <memory>

#include "keel/flow/settings.hpp"

namespace keel::flow {

class Surface;

enum class CellKind { fluid, cut, solid };

/// The solid of a run. Each thread needs its own copy, which is cheap.
class Body {
 public:
  /// Reads the STL file, if any. Throws an Error with Status::bad_input if it is no closed surface.
  Body(BodySettings settings, const Domain& domain);

  /// Positive in the solid and negative in the fluid. The surface itself counts as solid. In 2D, z
  /// is ignored. Throws an Error with Status::bad_input where a formula is not a number.
  double operator()(Real3 point) const;

  /// Fluid or solid only if all of the region is. A formula has no bound, and always gives `cut`.
  CellKind kind_of(Region region) const;

  /// The share of the way from a point in the fluid, along `axis` to the coordinate `solid_end`, at
  /// which the solid starts.
  double fluid_share(Real3 fluid_point, int axis, double solid_end) const;

  /// Throws an Error with Status::bad_input if the solid crosses a periodic side and does not come
  /// in at the opposite one.
  void require_periodic() const;

  const BodySettings& settings() const { return settings_; }

 private:
  /// Negative inside the shape, and never more in size than the distance to it.
  double distance_outside(const Real3& point) const;

  /// As operator(), but anywhere in space, and NaN where a formula is.
  double value_at(const Real3& point) const;

  bool runs_along_cap(const Real3& end, int axis) const;
  void avoid_end_caps();
  Real3 sampled(Real3 point) const;

  void compare_sides(int axis, const CellRange& nodes) const;
  bool is_firmly(CellKind kind, const Real3& point, int axis) const;

  BodySettings settings_;
  Domain domain_;
  Region sampled_;  ///< The domain, without an STL file's end caps. In 2D it is a plane.
  std::shared_ptr<const Surface> surface_;
};

}  // namespace keel::flow
