// Any quantity, stored or derived, in cells and at points.
#pragma once

#include "keel/flow/gradients.hpp"
#include "keel/flow/nodal_projection.hpp"

namespace keel::flow {

struct Sampled {
  Quantity quantity;
  int component;  ///< Where it is stored, or absent.
};

struct QuantityView {
  StateView state;
  PressureView pressure;
  double averaged_time;

  /// 0 in a solid cell.
  KEEL_INLINE double operator()(int block, const Int3& cell, const Sampled& what) const {
    const GridView& grid = state.grid;
    const int id = grid.walls.id(block, cell);
    if (id == WallsView::solid) return 0;
    const mesh::Cursor values = state.values.cursor(block, cell);
    if (what.component != Fields::absent) {
      const double stored = values[what.component];
      if (what.quantity < Quantity::x_vel_average || averaged_time == 0) return stored;
      return what.quantity < Quantity::x_vel_rms ? stored / averaged_time
                                                 : sqrt(max(stored, 0.0) / averaged_time);
    }
    if (what.quantity == Quantity::vfrac) return grid.walls.volume(id);
    if (what.quantity == Quantity::avg_pressure)
      return pressure.at(block, cell, grid.walls.centroid(id));
    double square = 0;
    if (what.quantity == Quantity::energy) {
      for (int d = 0; d < grid.dimensions(); ++d) square += values[d] * values[d];
      return values[grid.fields.density] * square / 2;
    }
    const Array<Real3, 3> gradient = state.velocity_gradient(block, cell);
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      const double curl = gradient[(d + 1) % 3][d] - gradient[d][(d + 1) % 3];
      square += curl * curl;
    }
    return sqrt(square);
  }
};

class Sampler {
 public:
  explicit Sampler(Grid& grid) : grid_(grid) {}

  /// The values in some of this rank's blocks, as [block][quantity][z][y][x].
  void sample(const QuantityView& view, std::span<const int> blocks,
              const std::vector<Quantity>& quantities, std::span<double> values);

  /// For each point, the advected components and then the pressure, on all ranks. Deep in the body
  /// they are NaN. Collective.
  std::vector<double> probe(const QuantityView& view, const std::vector<Real3>& points);

  struct Probe {
    int block;
    Int3 cell;
    Real3 offset;
  };

 private:
  Grid& grid_;
  Buffer<int> blocks_{"output batch"};
  Buffer<Sampled> sampled_{"output batch"};
  Buffer<Probe> probes_{"output batch"};
  Buffer<double> values_{"output batch"};
};

}  // namespace keel::flow
