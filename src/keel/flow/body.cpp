#include "keel/flow/body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "keel/flow/surface.hpp"
#include "keel/flow/vectors.hpp"
#include "keel/mesh/box.hpp"
#include "keel/runtime/error.hpp"

namespace keel::flow {

using namespace vectors;
using Shape = BodySettings::Shape;

Body::Body(BodySettings settings, const Domain& domain)
    : settings_(std::move(settings)), domain_(domain), sampled_{domain.lower, domain.upper} {
  if (domain.dimensions < 3) sampled_.lower[2] = sampled_.upper[2] = 0;
  if (settings_.shape == Shape::plane)
    settings_.normal = (1 / length(settings_.normal)) * settings_.normal;
  if (settings_.shape != Shape::stl) return;
  std::vector<Triangle> triangles = read_stl(settings_.stl_file);
  for (Triangle& triangle : triangles) {
    for (Real3& corner : triangle) corner = settings_.stl_scale * corner + settings_.centre;
  }
  surface_ = std::make_shared<Surface>(std::move(triangles), settings_.stl_file.string());
  if (!surface_->faces_outwards()) settings_.has_fluid_inside = !settings_.has_fluid_inside;
  avoid_end_caps();
}

/// A cap in a side of the domain, or in the plane of a 2D run, is no wall. It would hide the
/// outline that the surface has just behind it.
void Body::avoid_end_caps() {
  const Region& bounds = surface_->bounds();
  for (int d = 0; d < 3; ++d) {
    // An STL file may hold as few as six digits.
    const double slack =
        std::min(1e-5 * std::max({bounds.upper[d] - bounds.lower[d], std::abs(bounds.lower[d]),
                                  std::abs(bounds.upper[d])}),
                 0.01 * domain_.spacing(0));
    double& lower = sampled_.lower[d];
    double& upper = sampled_.upper[d];
    const bool starts = surface_->has_cap(d, lower, -1, slack);
    const bool ends = surface_->has_cap(d, upper, 1, slack);
    if (starts) lower += 2 * slack;
    if (ends) upper -= 2 * slack;
    if (d >= domain_.dimensions) lower = upper = starts ? lower : upper;
  }
}

Real3 Body::sampled(Real3 point) const {
  for (int d = 0; d < 3; ++d) point[d] = std::clamp(point[d], sampled_.lower[d], sampled_.upper[d]);
  return point;
}

double Body::distance_outside(const Real3& point) const {
  Real3 offset = point - settings_.centre;
  switch (settings_.shape) {
    case Shape::sphere:
      return length(offset) - settings_.radius;
    case Shape::box: {
      double distance = -infinity;
      for (int d = 0; d < domain_.dimensions; ++d) {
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

double Body::value_at(const Real3& point) const {
  if (settings_.formula) return (*settings_.formula)(point);
  if (surface_ && surface_->touches(point)) return 0;
  const double outside = !surface_ ? distance_outside(point) : surface_->encloses(point) ? -1 : 1;
  return settings_.has_fluid_inside ? outside : -outside;
}

double Body::operator()(Real3 point) const {
  point = sampled(point);
  const double value = value_at(point);
  if (!std::isnan(value)) return value;
  throw Error(Status::bad_input,
              fmt::format("eb2.parser_function is not a number at ({})", fmt::join(point, ", ")),
              "Guard its roots, logarithms and divisions, as in sqrt(max(0, x)).");
}

CellKind Body::kind_of(Region region) const {
  region = {sampled(region.lower), sampled(region.upper)};
  if (settings_.formula || (surface_ && surface_->may_meet(region))) return CellKind::cut;
  const double value = (*this)(0.5 * (region.lower + region.upper));
  constexpr double for_rounding = 1.001;
  if (!surface_ && std::abs(value) <= for_rounding * length(region.upper - region.lower) / 2)
    return CellKind::cut;
  return value < 0 ? CellKind::fluid : CellKind::solid;
}

/// Whether an edge that ends on the surface lies in a side of the domain, or in a formula's end at
/// the plane of a 2D run.
bool Body::runs_along_cap(const Real3& end, int axis) const {
  for (int d = 0; d < domain_.dimensions; ++d) {
    if (d != axis && (end[d] <= domain_.lower[d] || end[d] >= domain_.upper[d])) return true;
  }
  const auto is_solid_at = [&](double z) { return value_at({end[0], end[1], z}) > 0; };
  const double hair = 0.01 * domain_.spacing(0);
  return domain_.dimensions < 3 && settings_.formula && is_solid_at(hair) != is_solid_at(-hair);
}

double Body::fluid_share(Real3 fluid_point, int axis, double solid_end) const {
  const double start = fluid_point[axis];
  Real3 end = fluid_point;
  end[axis] = solid_end;
  // As in AMReX, an end on the surface is the crossing, even if the edge runs along the surface.
  // On a cap that would make a staircase of the rim.
  if ((*this)(end) == 0 && !runs_along_cap(end, axis)) return 1;
  if (surface_) {
    if (const auto crossing =
            surface_->first_crossing(sampled(fluid_point), axis, sampled(end)[axis]))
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

/// Whether the kind holds also a little way off, so that it is not due to rounding, to faceting or
/// to a body that only touches the side across `axis`.
bool Body::is_firmly(CellKind kind, const Real3& point, int axis) const {
  for (int d = 0; d < domain_.dimensions; ++d) {
    for (const int direction : {-1, 1}) {
      Real3 beside = sampled(point);
      beside[d] += direction * (d == axis ? 0.05 : 0.125) * domain_.spacing(d);
      if ((value_at(beside) < 0) != (kind == CellKind::fluid)) return false;
    }
  }
  return true;
}

/// `nodes` lie in the lower side.
void Body::compare_sides(int axis, const CellRange& nodes) const {
  std::array<Region, 2> sides;
  int longest = 0;
  for (int d = 0; d < 3; ++d) {
    sides[0].lower[d] = domain_.lower[d] + nodes.first[d] * domain_.spacing(d);
    sides[0].upper[d] = domain_.lower[d] + nodes.last[d] * domain_.spacing(d);
    if (nodes.last[d] - nodes.first[d] > nodes.last[longest] - nodes.first[longest]) longest = d;
  }
  sides[1] = sides[0];
  sides[1].lower[axis] = sides[1].upper[axis] = domain_.upper[axis];
  if (nodes.first != nodes.last) {
    const CellKind kind = kind_of(sides[0]);
    if (kind != CellKind::cut && kind == kind_of(sides[1])) return;
    const int middle = std::midpoint(nodes.first[longest], nodes.last[longest]);
    compare_sides(axis, {nodes.first, mesh::replaced(nodes.last, longest, middle)});
    compare_sides(axis, {mesh::replaced(nodes.first, longest, middle + 1), nodes.last});
    return;
  }
  Real3 solid = sides[0].lower;
  Real3 fluid = sides[1].lower;
  const bool is_swapped = (*this)(solid) < 0;
  if (is_swapped == ((*this)(fluid) < 0)) return;
  if (is_swapped) std::swap(solid, fluid);
  if (!is_firmly(CellKind::solid, solid, axis) || !is_firmly(CellKind::fluid, fluid, axis)) return;
  const auto text_of = [&](const Real3& point) {
    return fmt::format("({:.6g})",
                       fmt::join(point.begin(), point.begin() + domain_.dimensions, ", "));
  };
  throw Error(
      Status::bad_input,
      fmt::format(
          "the body differs on the two periodic sides along {}: {} is solid, but {} is fluid",
          "xyz"[axis], text_of(solid), text_of(fluid)),
      "keel does not repeat a body. Move it or the domain so that it lies inside, or give "
      "its image too, in eb2.parser_function or the STL file.");
}

void Body::require_periodic() const {
  for (int axis = 0; axis < domain_.dimensions; ++axis) {
    if (!domain_.is_periodic[axis]) continue;
    Int3 last = mesh::replaced(domain_.cells, axis, 0);
    if (domain_.dimensions < 3) last[2] = 0;
    compare_sides(axis, {{}, last});
  }
}

}  // namespace keel::flow
