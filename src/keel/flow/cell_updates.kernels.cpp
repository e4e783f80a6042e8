#include "keel/flow/cell_updates.hpp"
#include "keel/flow/equations.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::flow {

struct CopyComponents {
  Cells from;
  Cells to;
  int first;
  int end;

  KEEL_INLINE void operator()(int block, const Int3& cell, int count) const {
    const mesh::Cursor source = from(block, cell);
    const mesh::Cursor target = to(block, cell);
    for (int c = first; c < end; ++c)
      store(target.values, target.at(c), load(source.values, source.at(c), count), count);
  }
};

struct SetVelocity {
  Cells next;
  int dimensions;
  double upward;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    for (int d = 0; d < dimensions; ++d) next(block, cell)[d] = d == dimensions - 1 ? upward : 0;
  }
};

/// Turns the advected velocity or momentum into the velocity after gravity. The projection will
/// take away the whole new pressure gradient, over the density at the middle of the step.
struct Accelerate {
  Fields fields;
  MidDensity density;
  double dt;
  double gravity;
  bool is_viscous;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const mesh::Cursor next = density.second(block, cell);
    const int up = fields.dimensions - 1;
    if (!fields.advects_momentum) {
      next[up] += dt * gravity;
      return;
    }
    const double middle = density(block, cell);
    const double inverse = 1 / next[fields.density];
    for (int d = 0; d <= up; ++d) {
      // The viscous solve applies the old gradient itself.
      const double old =
          is_viscous ? 0 : dt * density.first(block, cell)[fields.pressure_gradient + d];
      next[d] = (next[d] + (d == up ? dt * middle * gravity : 0)) * inverse +
                old * (1 / middle - inverse);
    }
  }
};

/// S = div(k grad T) / (density T), from the term in the work space, and its rate of change.
struct FindExpansion {
  GridView grid;
  Cells state;
  Cells target;
  Cells work;
  double rate;
  bool conducts;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const Fields& fields = grid.fields;
    const mesh::Cursor values = target(block, cell);
    const double volume = grid.walls.volume(grid.walls.id(block, cell));
    const double heating =
        conducts && volume > 0 ? work(block, cell)[fields.temperature] / volume : 0;
    const double expansion = heating / (values[fields.density] * values[fields.temperature]);
    values[fields.expansion + 1] = rate * (expansion - state(block, cell)[fields.expansion]);
    values[fields.expansion] = expansion;
  }
};

struct PredictExpansion {
  Fields fields;
  Cells state;
  Cells work;
  double dt;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const mesh::Cursor values = state(block, cell);
    work(block, cell)[fields.mid_expansion] =
        values[fields.expansion] + 0.5 * dt * values[fields.expansion + 1];
  }
};

struct AddToComponent {
  Cells values;
  int component;
  double amount;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    values(block, cell)[component] += amount;
  }
};

struct RaiseDensity {
  Cells next;
  int component;
  double floor;
  double kept;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    double& density = next(block, cell)[component];
    density = floor + kept * max(density - floor, 0.0);
  }
};

struct AddToAverages {
  Fields fields;
  Cells state;
  double duration;
  double total;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const mesh::Cursor values = state(block, cell);
    for (int d = 0; d < fields.dimensions; ++d) {
      // West's update, which gives the exact variance about the final mean.
      double& integral = values[fields.averages + d];
      const double earlier = total > duration ? values[d] - integral / (total - duration) : 0;
      integral += duration * values[d];

      values[fields.averages + fields.dimensions + d] +=
          duration * earlier * (values[d] - integral / total);
    }
  }
};

namespace {

template <class Work>
void update_cells(const Grid& grid, Index values_per_cell, const Work& work) {
  mesh::walk(grid.blocks(), grid.shape().cells(), values_per_cell * bytes_of<double>, work);
}

}  // namespace

KEEL_LAUNCHES void copy_components(Grid& grid, Sheet& to, const Sheet& from, int first, int count) {
  update_cells(grid, 2 * Index{count},
               CopyComponents{grid.cells(from), grid.cells(to), first, first + count});
}

KEEL_LAUNCHES void add_to_component(Grid& grid, Sheet& sheet, int component, double amount) {
  update_cells(grid, 2, AddToComponent{grid.cells(sheet), component, amount});
}

KEEL_LAUNCHES void raise_density(Grid& grid, double floor, double kept) {
  update_cells(grid, 2, RaiseDensity{grid.cells(grid.next()), grid.fields().density, floor, kept});
}

KEEL_LAUNCHES void set_next_velocity_to_gravity(Grid& grid) {
  const int dimensions = grid.fields().dimensions;
  update_cells(grid, dimensions,
               SetVelocity{grid.cells(grid.next()), dimensions, grid.settings().physics.gravity});
}

KEEL_LAUNCHES void accelerate(Grid& grid, double dt, bool is_viscous) {
  const Fields& fields = grid.fields();
  const double gravity = grid.settings().physics.gravity;
  if (gravity == 0 && !fields.advects_momentum) return;
  const MidDensity density{grid.cells(grid.state()), grid.cells(grid.next()), fields.density, 0};
  update_cells(grid, fields.advects_momentum ? 2 + 3 * fields.dimensions : 2,
               Accelerate{fields, density, dt, gravity, is_viscous});
}

KEEL_LAUNCHES void set_expansion(Grid& grid, Sheet& sheet, double rate, bool conducts) {
  update_cells(grid, 6,
               FindExpansion{grid.view(), grid.cells(grid.state()), grid.cells(sheet),
                             grid.cells(grid.work()), rate, conducts});
}

KEEL_LAUNCHES void predict_expansion(Grid& grid, double dt) {
  if (grid.fields().expansion == Fields::absent) return;
  update_cells(
      grid, 3,
      PredictExpansion{grid.fields(), grid.cells(grid.state()), grid.cells(grid.work()), dt});
}

KEEL_LAUNCHES void add_to_averages(Grid& grid, double duration, double total) {
  update_cells(grid, 5 * Index{grid.fields().dimensions},
               AddToAverages{grid.fields(), grid.cells(grid.state()), duration, total});
  grid.state().fill_halo();
}

}  // namespace keel::flow
