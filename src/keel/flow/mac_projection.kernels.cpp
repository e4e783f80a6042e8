#include <cfloat>

#include "keel/flow/mac_projection.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::flow {

struct FillPressureCouplings {
  GridView grid;
  SidesView sides;
  DensityView density;
  double uniform_density;  ///< Stands in for `density`, unless it is 0.
  View<double> faces;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const double own = uniform_density > 0 ? uniform_density : density(block, cell);
    for_each_own_face(grid, cell, [&](int axis, int side) {
      const double other =
          uniform_density > 0 ? own : density(block, mesh::stepped(cell, axis, 2 * side - 1));
      const bool is_closed = sides.conditions[axis][side].kind != BoundaryKind::outflow &&
                             grid.is_on_side(block, cell, axis, side);
      faces[grid.shape.face(axis, block, cell, side)] =
          is_closed ? 0 : face_coupling(grid, block, cell, axis, side) * 2 / (own + other);
    });
  }
};

/// What a cell must still lose, in volume per time.
struct FaceDivergence {
  GridView grid;
  View<const double> faces;
  Cells work;
  View<double> excess;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int id = grid.walls.id(block, cell);
    const Real3 width = grid.widths(block);
    const double volume = width[0] * width[1] * width[2];
    const Real3 area{width[1] * width[2], width[0] * width[2], width[0] * width[1]};
    double sum = 0;
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (d >= grid.dimensions()) continue;
      sum += area[d] * (grid.walls.aperture(id, d, 0) * faces[grid.shape.face(d, block, cell, 0)] -
                        grid.walls.aperture(id, d, 1) * faces[grid.shape.face(d, block, cell, 1)]);
    }
    if (grid.fields.mid_expansion != Fields::absent) {
      sum += volume * grid.walls.volume(id) * work(block, cell)[grid.fields.mid_expansion];
    }
    excess[grid.shape.cell(block, cell)] = sum;
  }
};

struct CorrectFaces {
  GridView grid;
  mesh::Couplings<double> couplings;
  View<const double> potential;
  double scale;
  View<double> faces;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int id = grid.walls.id(block, cell);
    const Real3 width = grid.widths(block);
    const Real3 area{width[1] * width[2], width[0] * width[2], width[0] * width[1]};
    const double own = potential[grid.shape.cell(block, cell)];
    for_each_own_face(grid, cell, [&](int axis, int side) {
      const double aperture = grid.walls.aperture(id, axis, side);
      if (aperture == 0) return;
      const double outward = own - couplings.beyond<true>(potential, block, cell, axis, side);
      faces[grid.shape.face(axis, block, cell, side)] +=
          (side != 0 ? outward : -outward) *
          (scale * couplings.face(block, cell, axis, side) * reciprocal(aperture * area[axis]));
    });
  }
};

struct AverageFaces {
  GridView grid;
  View<const double> faces;
  Cells work;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int id = grid.walls.id(block, cell);
    const mesh::Cursor to = work(block, cell);
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (d >= grid.dimensions()) continue;
      const double lower = faces[grid.shape.face(d, block, cell, 0)];
      const double upper = faces[grid.shape.face(d, block, cell, 1)];
      double mean = 0.5 * (lower + upper);
      if (id >= 0) {
        const double open = grid.walls.aperture(id, d, 0) + grid.walls.aperture(id, d, 1);
        mean = open > 0 ? lower + (upper - lower) * grid.walls.aperture(id, d, 1) / open : 0;
      }
      to[grid.fields.carrier + d] = mean;
    }
  }
};

KEEL_LAUNCHES void PressureCouplings::load(double density) {
  if (loaded_density_ == density) return;
  couplings_.typical = typical_coupling(grid_) / density;
  if (grid_.is_plain()) {
    couplings_.uniform = uniform_couplings(grid_, 1 / density, [&](int axis, int side) {
      return grid_.sides().condition(axis, side).kind != BoundaryKind::outflow;
    });
    equations_.multigrid().prepare(couplings_);
  } else {
    fill({}, density);
  }
  loaded_density_ = density;
}

KEEL_LAUNCHES void PressureCouplings::load(const DensityView& density, double typical_density) {
  loaded_density_.reset();
  couplings_.typical = typical_coupling(grid_) / typical_density;
  fill(density, 0);
}

KEEL_LAUNCHES void PressureCouplings::fill(const DensityView& density, double uniform_density) {
  couplings_.uniform.reset();
  mesh::resize_with_zeros(couplings_.faces, grid_.shape().face_count());
  mesh::walk(grid_.blocks(), grid_.shape().cells(), 16 + 8 * grid_.fields().dimensions,
             FillPressureCouplings{grid_.view(), grid_.sides().view(), density, uniform_density,
                                   couplings_.faces.view()});
  grid_.adjacency().match_faces(couplings_.faces.view(), grid_.shape(), 1);
  equations_.multigrid().prepare(couplings_);
}

KEEL_LAUNCHES void project_faces(Grid& grid, Equations& equations,
                                 const mesh::CellOperator& couplings, double largest_speed,
                                 View<double> faces) {
  const GridView view = grid.view();
  const Int3 size = grid.shape().cells();
  const Index face_bytes = 8 * Index{view.dimensions()};
  const Cells work = grid.cells(grid.work());
  mesh::walk(grid.blocks(), size, 8 + face_bytes,
             FaceDivergence{view, faces, work, equations.iteration().cleared_residual(false)});

  const Tolerance& tolerance = grid.settings().tolerances.mac;
  const double volume = grid.geometry().cell_volume(0);
  const auto [potential, scale] = equations.solve(
      {"MAC projection", "mac_proj.mac_tol"}, couplings, 0, !grid.sides().has_outflow(),
      {.relative = tolerance.relative,
       .absolute = tolerance.absolute * volume,
       .noise = 4 * DBL_EPSILON * largest_speed * volume / grid.finest_widths()[0]});
  grid.adjacency().exchange(potential, grid.shape(), mesh::Adjacency::Points::cells);
  mesh::walk(grid.blocks(), size, 8 + 2 * face_bytes,
             CorrectFaces{view, equations.multigrid().exact(couplings), potential, scale, faces});
  mesh::walk(grid.blocks(), size, 2 * face_bytes, AverageFaces{view, faces, work});
}

}  // namespace keel::flow
