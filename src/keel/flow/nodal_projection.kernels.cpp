#include <cfloat>

#include "keel/flow/nodal_projection.hpp"
#include "keel/mesh/runs.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {

struct FillElements {
  GridView grid;
  MidDensity density;
  View<double> weights;
  View<mesh::PartialCell> partial;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int id = grid.walls.id(block, cell);
    const double width = grid.widths(block)[0];
    double weight =
        grid.walls.volume(id) * grid.cell_volume(block) / (width * width * density(block, cell));
    if (id >= 0 && grid.walls.cells[id].cut_number >= 0) {
      const WallCell& cut = grid.walls.cells[id];
      partial[cut.cut_number] = {weight, cut.centroid};
      weight = mesh::mark_of(cut.cut_number);
    }
    weights[grid.shape.node(block, cell)] = weight;
  }
};

/// The weak form of the constraint's defect, over dt.
template <int D>
struct NodalDivergence {
  GridView grid;
  SidesView sides;
  Cells next;
  double rate;
  bool has_inflow;
  int expansion;
  View<double> defect;

  KEEL_INLINE void operator()(int block, const Int3& node) const {
    const Real3 width = grid.widths(block);
    const Real3 area{width[1] * width[2], width[0] * width[2], width[0] * width[1]};
    const Int3& size = grid.shape.cells();
    const mesh::Cursor first = next(block, node);
    const bool has_body = grid.walls.patch(block) != WallsView::plain;
    Real3 flow{};
    double sum = 0;
    KEEL_UNROLL
    for (int corner = 0; corner < 1 << D; ++corner) {
      const Int3 cell = mesh::shifted(node, mesh::negated(mesh::corner_of(corner)));
      if (mesh::offset_of(cell, size) != Int3{}) continue;
      const mesh::Cursor values{first.values, grid.shape.cell(0, cell), first.component_stride};
      if (has_body || expansion != Fields::absent) {
        sum += of_any_cell(block, cell, corner, values, area);
        continue;
      }
      KEEL_UNROLL
      for (int d = 0; d < D; ++d) flow[d] += (corner >> d & 1) != 0 ? values[d] : -values[d];
    }
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      sum += area[d] * flow[d] * (2.0 / (1 << D));
      const int side = node[d] == 0 ? 0 : 1;
      if (has_inflow && node[d] == side * size[d] &&
          sides.conditions[d][side].kind == BoundaryKind::inflow &&
          grid.adjacency.across(block, d, side).slot < 0) {
        sum += (1 - 2 * side) * area[d] * inflow(block, node, d, side);
      }
    }
    defect[grid.shape.node(block, node)] = rate * sum;
  }

  KEEL_INLINE double of_any_cell(int block, const Int3& cell, int corner,
                                 const mesh::Cursor& values, const Real3& area) const {
    const int id = grid.walls.id(block, cell);
    const Real3 centroid = grid.walls.centroid(id);
    double sum = 0;
    KEEL_UNROLL
    for (int d = 0; d < D; ++d)
      sum += area[d] * values[d] * mesh::shape_slope<D>(corner, centroid, d);
    if (expansion != Fields::absent) {
      sum +=
          grid.cell_volume(block) * values[expansion] * mesh::shape_function<D>(corner, centroid);
    }
    return grid.walls.volume(id) * sum;
  }

  KEEL_INLINE double inflow(int block, const Int3& node, int axis, int side) const {
    double sum = 0;
    KEEL_NO_UNROLL
    for (int corner = 0; corner < 1 << D; ++corner) {
      const Int3 cell = mesh::shifted(node, mesh::negated(mesh::corner_of(corner)));
      if (mesh::offset_of(cell, grid.shape.cells()) != Int3{}) continue;
      const int id = grid.walls.id(block, cell);
      Real3 point = grid.walls.centroid(id);
      for (int d = 0; d < D && id >= 0; ++d)
        point[d] += grid.walls.cells[id].faces[axis][side].reach[d];
      sum += grid.walls.aperture(id, axis, side) * mesh::shape_function<D>(corner, point, axis) *
             sides.value(block, axis, side, cell, axis, 1);
    }
    return sum;
  }
};

struct AddPressure {
  View<const double> change;
  double scale;
  View<double> pressure;

  KEEL_HD void operator()(Index i) const { pressure[i] += scale * change[i]; }
};

template <int D>
struct ApplyPressure {
  GridView grid;
  PressureView pressure;
  MidDensity density;
  double dt;
  Cells next;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int id = grid.walls.id(block, cell);
    const Real3 width = grid.widths(block);
    const mesh::Cursor values = next(block, cell);
    const double factor = dt * reciprocal(density(block, cell));
    Real3 gradient{};
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      gradient[d] =
          reciprocal(width[d]) * (id == WallsView::plain ? pressure.at<D>(block, cell, {}, d)
                                  : id == WallsView::solid
                                      ? 0
                                      : pressure.at<D>(block, cell, grid.walls.centroid(id), d));
    }
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      values[grid.fields.pressure_gradient + d] = gradient[d];
      values[d] = id == WallsView::solid ? 0 : values[d] - factor * gradient[d];
    }
  }
};

/// Sums the open area of the outflows at the sides, and its density, in each layer of each block.
struct WeighOutflowLayers {
  GridView grid;
  SidesView sides;
  MidDensity density;
  View<Array<double, 2>> layers;

  KEEL_HD void operator()(Index number) const {
    const int up = grid.dimensions() - 1;
    const Int3& size = grid.shape.cells();
    const int block = static_cast<int>(number / size[up]);
    Array<double, 2> sums{};
    for (int face = 0; face < 2 * up; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      if (sides.conditions[axis][side].kind != BoundaryKind::outflow ||
          grid.adjacency.across(block, axis, side).slot >= 0)
        continue;
      const int along = up == 1 ? 2 : 1 - axis;
      Int3 cell = mesh::replaced(mesh::replaced({}, up, static_cast<int>(number % size[up])), axis,
                                 side * (size[axis] - 1));
      for (; cell[along] < size[along]; ++cell[along]) {
        const double area =
            grid.widths(block)[along] * grid.walls.aperture(grid.walls.id(block, cell), axis, side);
        sums = {sums[0] + area, sums[1] + area * density(block, cell)};
      }
    }
    layers[number] = sums;
  }
};

struct FixPressure {
  GridView grid;
  View<const mesh::Role> roles;
  View<const double> profile;
  int finest;
  View<double> pressure;

  KEEL_INLINE void operator()(int block, const Int3& node) const {
    const int place = grid.shape.node(block, node);
    if (roles[place] != mesh::Role::fixed) return;
    const int up = grid.dimensions() - 1;
    const int height =
        mesh::along(grid.adjacency.locations[block].at, up) * mesh::along(grid.shape.cells(), up) +
        mesh::along(node, up);
    pressure[place] = profile[Index{height} << (finest - grid.level(block))];
  }
};

KEEL_LAUNCHES void NodalProjection::assign() {
  mesh::NodeSharing::FixedSides fixed{};
  for (int face = 0; face < 2 * grid_.fields().dimensions; ++face) {
    fixed[face / 2][face % 2] =
        grid_.sides().condition(face / 2, face % 2).kind == BoundaryKind::outflow;
  }
  laplacian_.assign(grid_.mesh(), grid_.adjacency(), fixed, grid_.walls().cut_cells().size());
  loaded_density_.reset();
  pressure_.reset(grid_.shape().node_count());
  zero(pressure_.view());
}

KEEL_LAUNCHES void NodalProjection::load(const Problem& problem, const MidDensity& density) {
  if (problem.uniform_density) {
    coarse_.load(*problem.uniform_density);
    if (loaded_density_ == problem.uniform_density) return;
  } else {
    grid_.next().fill_halo();
    coarse_.load({grid_.state().around(), grid_.next().around(), density.component},
                 problem.typical_density);
  }
  loaded_density_ = problem.uniform_density;
  mesh::walk(grid_.blocks(), grid_.shape().cells(), 24,
             FillElements{grid_.view(), density, laplacian_.weights(), laplacian_.partial_cells()});
  laplacian_.prepare(coarse_.couplings().typical);
}

/// At an outflow on a side the fluid bears its own weight, from the top down.
KEEL_LAUNCHES void NodalProjection::set_outflow_pressure(const Problem& problem,
                                                         const MidDensity& density) {
  const Settings& settings = grid_.settings();
  const int up = grid_.fields().dimensions - 1;
  bool has_side_outflow = false;
  for (int face = 0; face < 2 * up; ++face) {
    has_side_outflow |= grid_.sides().condition(face / 2, face % 2).kind == BoundaryKind::outflow;
  }
  if (!problem.has_weight || settings.physics.gravity == 0 || !has_side_outflow ||
      settings.domain.is_periodic[up])
    return;

  const int finest = grid_.finest_level();
  const int height = grid_.shape().cells()[up];
  outflow_layers_.reset(Index{grid_.blocks()} * height);
  for_each({outflow_layers_.size(), 16 * outflow_layers_.size()},
           WeighOutflowLayers{grid_.view(), grid_.sides().view(), density, outflow_layers_.view()});
  const std::vector<Array<double, 2>> layers = download(outflow_layers_.view());
  const Index count = Index{settings.domain.cells[up]} << finest;
  std::vector<double> sums(2 * count);
  for (Index layer = 0; layer < std::ssize(layers); ++layer) {
    const mesh::Location& location = grid_.mesh().location(static_cast<int>(layer / height));
    const Index thickness = Index{1} << (finest - location.level);
    const Index first = (Index{location.at[up]} * height + layer % height) * thickness;
    for (Index i = 2 * first; layers[layer][0] > 0 && i < 2 * (first + thickness); ++i)
      sums[i] += layers[layer][i % 2];
  }
  ranks::sum(std::span(sums));

  std::vector<double> profile(count + 1);
  double layer_density = problem.typical_density;
  for (Index i = count - 1; i >= 0; --i) {
    if (sums[2 * i] > 0) layer_density = sums[2 * i + 1] / sums[2 * i];
    profile[i] =
        profile[i + 1] - layer_density * settings.physics.gravity * grid_.finest_widths()[up];
  }
  outflow_profile_.assign(profile);
  mesh::walk(grid_.blocks(), grid_.shape().nodes(), 1,
             FixPressure{grid_.view(), laplacian_.sharing().roles(), outflow_profile_.view(),
                         finest, pressure()});
  laplacian_.sharing().interpolate(pressure());
}

KEEL_LAUNCHES void NodalProjection::project(const Problem& problem) {
  const GridView view = grid_.view();
  const Cells next = grid_.cells(grid_.next());
  const MidDensity density{grid_.cells(grid_.state()), next, view.fields.density,
                           problem.uniform_density.value_or(0)};
  load(problem, density);
  set_outflow_pressure(problem, density);

  mesh::Iteration& iteration = equations_.iteration();
  const View<double> residual = iteration.cleared_residual(true);
  const Index vector_bytes = 8 * Index{view.dimensions()};
  mesh::with_dimensions(view.dimensions(), [&](auto d) {
    mesh::walk(grid_.blocks(), view.shape.nodes(), 8 + vector_bytes,
               NodalDivergence<decltype(d)::value>{
                   view, grid_.sides().view(), next, 1 / problem.dt, !problem.is_at_rest,
                   problem.is_at_rest ? Fields::absent : view.fields.expansion, residual});
  });
  laplacian_.collect(residual);
  const double reference = iteration.residual_norm();
  laplacian_.subtract_image(residual, pressure());
  laplacian_.collect(residual);

  const mesh::Equation equation{
      .is_on_nodes = true,
      .is_singular = !grid_.sides().has_outflow(),
      .key = problem.uniform_density ? -1 : -2,
      .apply = [&](View<double> image, View<float> x) { laplacian_.apply(image, x); },
      .precondition =
          [&](View<float> z, View<const double> r) {
            laplacian_.precondition(equations_.multigrid(), coarse_.couplings(), z, r);
          }};
  const Tolerance& tolerance = grid_.settings().tolerances.nodal;
  const double volume = grid_.geometry().cell_volume(0);
  const auto [change, scale] =
      equations_.solve({"nodal projection", "nodal_proj.proj_tol"}, equation,
                       {.relative = tolerance.relative,
                        .reference = reference,
                        .absolute = tolerance.absolute * volume,
                        .noise = 4 * DBL_EPSILON * problem.largest_speed * volume /
                                 (grid_.finest_widths()[0] * problem.dt)});
  for_each({pressure_.size(), 24 * pressure_.size()}, AddPressure{change, scale, pressure()});
  laplacian_.sharing().interpolate(pressure());
  mesh::with_dimensions(view.dimensions(), [&](auto d) {
    mesh::walk(grid_.blocks(), view.shape.cells(), 8 + 3 * vector_bytes,
               ApplyPressure<decltype(d)::value>{view, this->view(), density, problem.dt, next});
  });
}

}  // namespace keel::flow
