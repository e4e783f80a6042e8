#pragma once

#include "keel/flow/mac_projection.hpp"
#include "keel/mesh/elliptic/node_laplacian.hpp"

namespace keel::flow {

/// The pressure on nodes, between them, and its gradient.
struct PressureView {
  mesh::FlatShape shape;
  View<const double> values;

  /// At `point`, in cell widths from the centre. With an axis, its derivative per cell width.
  template <int D>
  KEEL_INLINE double at(int block, const Int3& cell, const Real3& point, int axis = -1) const {
    const double base = values[shape.node(block, cell)];
    double sum = 0;
    KEEL_UNROLL
    for (int corner = 1; corner < 1 << D; ++corner) {
      const double weight = axis < 0 ? mesh::shape_function<D>(corner, point)
                                     : mesh::shape_slope<D>(corner, point, axis);
      sum +=
          weight * (values[shape.node(block, mesh::shifted(cell, mesh::corner_of(corner)))] - base);
    }
    return axis < 0 ? base + sum : sum;
  }

  KEEL_INLINE double at(int block, const Int3& cell, const Real3& point) const {
    return shape.dimensions() == 2 ? at<2>(block, cell, point) : at<3>(block, cell, point);
  }
};

/// The approximate projection: finite elements for the whole pressure on the nodes of all levels.
class NodalProjection {
 public:
  NodalProjection(Grid& grid, Equations& equations, PressureCouplings& coarse)
      : grid_(grid), equations_(equations), coarse_(coarse) {}

  /// The pressure becomes 0. It is only the next solve's first guess, for the state has its
  /// gradient.
  void assign();

  struct Problem {
    double dt = 1;
    std::optional<double> uniform_density;  ///< Else it is the mean of the present and the next.
    double typical_density = 1;
    double largest_speed = 0;
    bool is_at_rest = false;  ///< Without inflow or expansion.
    bool has_weight = true;   ///< Whether the pressure at an outflow is hydrostatic, or 0.
  };

  /// Takes dt grad p / density from the next state's velocity, and sets its pressure gradient.
  /// Collective.
  void project(const Problem& problem);

  View<double> pressure() { return pressure_.view(); }
  PressureView view() const { return {grid_.shape(), pressure_.view()}; }

 private:
  void load(const Problem& problem, const MidDensity& density);
  void set_outflow_pressure(const Problem& problem, const MidDensity& density);

  Grid& grid_;
  Equations& equations_;
  PressureCouplings& coarse_;
  mesh::NodeLaplacian laplacian_;
  std::optional<double> loaded_density_;
  Buffer<double> pressure_{"pressure"};
  Buffer<Array<double, 2>> outflow_layers_{"pressure"};
  Buffer<double> outflow_profile_{"pressure"};
};

}  // namespace keel::flow
