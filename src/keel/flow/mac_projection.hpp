#pragma once

#include "keel/flow/equations.hpp"

namespace keel::flow {

/// The mean of two states' densities. Both halos must be filled.
struct DensityView {
  mesh::HaloView first;
  mesh::HaloView second;
  int component;

  KEEL_INLINE double operator()(int block, const Int3& cell) const {
    return 0.5 * (first.cursor(block, cell)[component] + second.cursor(block, cell)[component]);
  }
};

/// The operator -div(grad / density) on cells, which both projections use.
class PressureCouplings {
 public:
  PressureCouplings(Grid& grid, Equations& equations) : grid_(grid), equations_(equations) {}

  void assign() { loaded_density_.reset(); }

  /// For a density that is the same everywhere. Collective.
  void load(double density);

  /// Collective.
  void load(const DensityView& density, double typical_density);

  const mesh::CellOperator& couplings() const { return couplings_; }

 private:
  void fill(const DensityView& density, double uniform_density);

  Grid& grid_;
  Equations& equations_;
  mesh::CellOperator couplings_;
  std::optional<double> loaded_density_;
};

/// Makes the face velocities satisfy the constraint, with the expansion that the work space holds,
/// and leaves their means in the work space. Collective.
void project_faces(Grid& grid, Equations& equations, const mesh::CellOperator& couplings,
                   double largest_speed, View<double> faces);

}  // namespace keel::flow
