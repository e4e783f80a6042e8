// The conditions at the sides of the domain, by component of the state.
#pragma once

#include "keel/flow/fields.hpp"
#include "keel/mesh/flat_shape.hpp"
#include "keel/mesh/mesh.hpp"
#include "keel/runtime/math.hpp"
#include "keel/runtime/memory.hpp"

namespace keel::flow {

struct SideCondition {
  BoundaryKind kind;
  unsigned given;  ///< A bit for each component whose value is given. The others have no gradient.
  Array<double, Fields::most_advected> constants;

  KEEL_INLINE bool gives(int component) const { return (given >> component & 1) != 0; }
};

struct SidesView {
  Array<Array<SideCondition, 2>, 3> conditions;

  /// Where formulas give values, a table holds those around each block's side, at both ends of the
  /// step. A block's entries say where they start, or are negative.
  View<const Index> starts;
  View<const Array<double, 2>> table;
  mesh::Box padded;

  /// On the face beside `cell`, when `progress` of the step has passed.
  KEEL_INLINE double value(int block, int axis, int side, const Int3& cell, int component,
                           double progress) const {
    const Index start = starts.empty() ? -1 : starts[6 * Index{block} + 2 * axis + side];
    if (start < 0) return conditions[axis][side].constants[component];
    Index at = component;
    KEEL_UNROLL
    for (int d = 2; d >= 0; --d) {
      if (d != axis)
        at = at * padded.size[d] + min(max(cell[d] - padded.lower[d], 0), padded.size[d] - 1);
    }
    const Array<double, 2> ends = table[start + at];
    return ends[0] + progress * (ends[1] - ends[0]);
  }
};

class Sides {
 public:
  Sides(const Settings& settings, const Fields& fields);

  const SideCondition& condition(int axis, int side) const { return view_.conditions[axis][side]; }
  bool has_outflow() const;
  bool depend_on_time() const { return depends_on_time_; }

  /// Whether all fluid that enters has this density.
  bool admits_only(double density) const;

  void assign(const mesh::Mesh& mesh);

  /// Evaluates the formulas for a step, unless they are constant in time. Throws an Error with
  /// Status::bad_input where one gives no usable value. Collective.
  void set_times(double start, double end);

  /// The largest given speed along each axis on this rank, during that step.
  const Real3& speeds() const { return extremes_.speeds; }

  /// The least and the most density that enters on this rank, during that step.
  const std::pair<double, double>& densities() const { return extremes_.densities; }

  const SidesView& view() const { return view_; }

 private:
  struct Piece {
    int axis;
    int side;
    std::vector<Real3> points;
  };

  struct Bounds {
    Real3 speeds{};
    std::pair<double, double> densities{HUGE_VAL, 0};

    void admit(const Fields& fields, int component, double value);
  };

  const Given& given(int axis, int side, int component) const;
  std::vector<Real3> points_of(const mesh::Location& location, int axis, int side) const;
  void evaluate(const Piece& piece, const Array<double, 2>& times,
                std::vector<Array<double, 2>>& values);

  std::array<std::array<Boundary, 2>, 3> boundaries_;
  Fields fields_;
  mesh::Geometry geometry_;
  Array<Array<bool, 2>, 3> has_formula_{};
  bool has_formulas_ = false;
  bool depends_on_time_ = false;
  bool is_evaluated_ = false;
  Bounds of_constants_;
  Bounds extremes_;
  std::vector<Piece> pieces_;
  Buffer<Index> starts_{"boundary values"};
  Buffer<Array<double, 2>> table_{"boundary values"};
  SidesView view_{};
};

}  // namespace keel::flow
