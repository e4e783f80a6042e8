#include "keel/flow/body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "keel/flow/surface.hpp"
#include "keel/flow/vectors.hpp"
#include "keel/runtime/error.hpp"

namespace keel::flow {

using namespace vectors;
using Shape = BodySettings::Shape;

Body::Body(BodySettings settings, int dimensions)
    : settings_(std::move(settings)), dimensions_(dimensions) {
  if (settings_.shape == Shape::plane)
    settings_.normal = (1 / length(settings_.normal)) * settings_.normal;
  if (settings_.shape != Shape::stl) return;
  std::vector<Triangle> triangles = read_stl(settings_.stl_file);
  for (Triangle& triangle : triangles) {
    for (Real3& corner : triangle) corner = settings_.stl_scale * corner + settings_.centre;
  }
  surface_ = std::make_shared<Surface>(std::move(triangles), settings_.stl_file.string());
  if (!surface_->faces_outwards()) settings_.has_fluid_inside = !settings_.has_fluid_inside;
}

double Body::distance_outside(const Real3& point) const {
  Real3 offset = point - settings_.centre;
  switch (settings_.shape) {
    case Shape::sphere:
      return length(offset) - settings_.radius;
    case Shape::box: {
      double distance = -infinity;
      for (int d = 0; d < dimensions_; ++d) {
        distance = std::max(
            {distance, point[d] - settings_.box.upper[d], settings_.box.lower[d] - point[d]});
      }
      return distance;
    }
    case Shape::cylinder: {
      const double along = std::abs(std::exchange(offset[settings_.axis], 0));
      return std::max(length(offset) - settings_.radius,
                      settings_.height < 0 ? -infinity : along - settings_.height / 2);
    }
    case Shape::plane:
      return -dot(offset, settings_.normal);
    case Shape::torus:
      return std::hypot(std::hypot(offset[0], offset[1]) - settings_.large_radius, offset[2]) -
             settings_.radius;
    default:
      return infinity;
  }
}

double Body::operator()(Real3 point) const {
  if (dimensions_ < 3) point[2] = 0;
  if (settings_.formula) {
    const double value = (*settings_.formula)(point);
    if (!std::isnan(value)) return value;
    throw Error(Status::bad_input,
                fmt::format("eb2.parser_function is not a number at ({})", fmt::join(point, ", ")),
                "Guard its roots, logarithms and divisions, as in sqrt(max(0, x)).");
  }
  if (surface_ && surface_->touches(point)) return 0;
  const double outside = !surface_ ? distance_outside(point) : surface_->encloses(point) ? -1 : 1;
  return settings_.has_fluid_inside ? outside : -outside;
}

CellKind Body::kind_of(Region region) const {
  if (dimensions_ < 3) region.lower[2] = region.upper[2] = 0;
  if (settings_.formula || (surface_ && surface_->may_meet(region))) return CellKind::cut;
  const double value = (*this)(0.5 * (region.lower + region.upper));
  constexpr double for_rounding = 1.001;
  if (!surface_ && std::abs(value) <= for_rounding * length(region.upper - region.lower) / 2)
    return CellKind::cut;
  return value < 0 ? CellKind::fluid : CellKind::solid;
}

double Body::fluid_share(Real3 fluid_point, int axis, double solid_end) const {
  if (dimensions_ < 3) fluid_point[2] = 0;
  const double start = fluid_point[axis];
  // As in AMReX, an end on the surface is the crossing, even if the edge runs along the surface.
  Real3 end = fluid_point;
  end[axis] = solid_end;
  if ((*this)(end) == 0) return 1;
  if (surface_) {
    if (const auto crossing = surface_->first_crossing(fluid_point, axis, solid_end))
      return (*crossing - start) / (solid_end - start);
  }
  // Bisection, since a formula may jump.
  double fluid = 0;
  double solid = 1;
  for (int bit = 0; bit < std::numeric_limits<double>::digits - 1; ++bit) {
    const double middle = (fluid + solid) / 2;
    fluid_point[axis] = start + middle * (solid_end - start);
    ((*this)(fluid_point) < 0 ? fluid : solid) = middle;
  }
  return solid;
}

}  // namespace keel::flow
