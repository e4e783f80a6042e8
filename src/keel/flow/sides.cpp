#include "keel/flow/sides.hpp"

#include <fmt/core.h>

#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

unsigned given_components(BoundaryKind kind, int axis, const Fields& fields) {
  switch (kind) {
    case BoundaryKind::inflow:
      return (1U << fields.advected) - 1;
    case BoundaryKind::no_slip_wall:
      return (1U << fields.dimensions) - 1;
    case BoundaryKind::symmetry:
    case BoundaryKind::slip_wall:
      return 1U << axis;
    default:
      return 0;
  }
}

}  // namespace

void Sides::Bounds::admit(const Fields& fields, int component, double value) {
  if (fields.is_velocity(component)) speeds[component] = max(speeds[component], abs(value));
  if (component == fields.density)
    densities = {min(densities.first, value), max(densities.second, value)};
}

Sides::Sides(const Settings& settings, const Fields& fields)
    : boundaries_(settings.boundaries), fields_(fields) {
  for (int face = 0; face < 2 * fields.dimensions; ++face) {
    const int axis = face / 2;
    const int side = face % 2;
    SideCondition& condition = view_.conditions[axis][side];
    condition.kind = boundaries_[axis][side].kind;
    condition.given = given_components(condition.kind, axis, fields);
    for (int c = 0; c < fields.advected; ++c) {
      if (!condition.gives(c)) continue;
      const Given& value = given(axis, side, c);
      condition.constants[c] = value.constant;
      depends_on_time_ = depends_on_time_ || value.depends_on_time();
      if (value.formula) {
        has_formulas_ = has_formula_[axis][side] = true;
      } else {
        of_constants_.admit(fields, c, value.constant);
      }
    }
  }
  extremes_ = of_constants_;
}

const Given& Sides::given(int axis, int side, int component) const {
  const Boundary& boundary = boundaries_[axis][side];
  if (fields_.is_velocity(component)) return boundary.velocity[component];
  if (component == fields_.density) return boundary.density;
  if (component == fields_.temperature) return boundary.temperature;
  return boundary.tracers[component - fields_.density - 1];
}

bool Sides::has_outflow() const {
  for (int face = 0; face < 2 * fields_.dimensions; ++face) {
    if (condition(face / 2, face % 2).kind == BoundaryKind::outflow) return true;
  }
  return false;
}

bool Sides::admits_only(double density) const {
  for (int face = 0; face < 2 * fields_.dimensions; ++face) {
    const Boundary& boundary = boundaries_[face / 2][face % 2];
    if (boundary.kind != BoundaryKind::inflow) continue;
    if (boundary.density.formula || boundary.density.constant != density) return false;
  }
  return true;
}

void Sides::assign(const mesh::Mesh& mesh) {
  if (!has_formulas_) return;
  geometry_ = mesh.geometry();
  view_.padded = geometry_.interior().grown(1, fields_.dimensions);
  pieces_.clear();
  std::vector<Index> starts(6 * Index{mesh.blocks()}, -1);
  Index size = 0;
  for (int block = 0; block < mesh.blocks(); ++block) {
    const mesh::Location& location = mesh.location(block);
    for (int face = 0; face < 2 * fields_.dimensions; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      const Index end = side * (geometry_.blocks_across(location.level, axis) - 1);
      if (!has_formula_[axis][side] || location.at[axis] != end) continue;
      pieces_.push_back({axis, side, points_of(location, axis, side)});
      starts[6 * Index{block} + face] = size;
      size += fields_.advected * view_.padded.volume() / view_.padded.size[axis];
    }
  }
  starts_.assign(starts);
  table_.reset(size);
  view_.starts = starts_.view();
  view_.table = table_.view();
  is_evaluated_ = false;
}

std::vector<Real3> Sides::points_of(const mesh::Location& location, int axis, int side) const {
  std::vector<Real3> points;
  mesh::for_each_cell(
      {view_.padded.lower, mesh::replaced(view_.padded.size, axis, 1)}, [&](const Int3& cell) {
        Real3& point = points.emplace_back();
        for (int d = 0; d < fields_.dimensions; ++d) {
          // A formula need not hold beyond the domain, so the cells there repeat or mirror it.
          const Index cells = geometry_.blocks_across(location.level, d) * geometry_.block_size[d];
          const Index index = Index{location.at[d]} * geometry_.block_size[d] + cell[d];
          const bool wraps = geometry_.sides[d][0] == mesh::Side::periodic;
          const Index inside =
              wraps ? (index + cells) % cells : std::clamp<Index>(index, 0, cells - 1);
          point[d] = geometry_.position(d, 2 * inside + 1, 2 * cells);
        }
        point[axis] = side == 0 ? geometry_.lower[axis] : geometry_.upper[axis];
      });
  return points;
}

void Sides::evaluate(const Piece& piece, const Array<double, 2>& times,
                     std::vector<Array<double, 2>>& values) {
  for (int c = 0; c < fields_.advected; ++c) {
    const Given& value = given(piece.axis, piece.side, c);
    if (!value.formula) {
      values.insert(values.end(), piece.points.size(), {value.constant, value.constant});
      continue;
    }
    const bool must_be_positive = c == fields_.density || c == fields_.temperature;
    const auto checked = [&](const Real3& point, double time) {
      const double result = value(point, time);
      extremes_.admit(fields_, c, result);
      if (std::isfinite(result) && (result > 0 || !must_be_positive)) return result;
      throw Error(
          Status::bad_input,
          fmt::format("{}{}.{}_function gives {} at ({}, {}, {}) and time {}", "xyz"[piece.axis],
                      piece.side == 0 ? "lo" : "hi", name_of(fields_.quantities()[c]), result,
                      point[0], point[1], point[2], time),
          must_be_positive ? "Make it positive there." : "Make it a number there.");
    };
    const bool changes = value.depends_on_time() && times[1] != times[0];
    for (const Real3& point : piece.points) {
      const double first = checked(point, times[0]);
      values.push_back({first, changes ? checked(point, times[1]) : first});
    }
  }
}

void Sides::set_times(double start, double end) {
  if (!has_formulas_ || (is_evaluated_ && !depends_on_time_)) return;
  is_evaluated_ = true;
  extremes_ = of_constants_;
  std::vector<Array<double, 2>> values;
  values.reserve(table_.size());
  ranks::together([&] {
    for (const Piece& piece : pieces_) evaluate(piece, {start, end}, values);
  });
  upload(table_.view(), values);
}

}  // namespace keel::flow
