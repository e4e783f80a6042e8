#include "keel/flow/diffusion.hpp"
#include "keel/flow/eddy_viscosity.hpp"
#include "keel/flow/gradients.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::flow {

struct FindEddyViscosity {
  StateView state;
  LesModel model;
  double coarsest_length;  ///< The model's constant times the mean width of level 0's cells.
  Cells work;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const GridView& grid = state.grid;
    const Array<Real3, 3> gradient = state.velocity_gradient(block, cell);
    const double length = coarsest_length / static_cast<double>(1 << grid.level(block));
    work(block, cell)[grid.fields.eddy_viscosity] =
        state.values.cursor(block, cell)[grid.fields.density] * length * length *
        (model == LesModel::sigma ? sigma_rate(gradient) : strain_rate(gradient));
  }
};

/// div(mu grad u^T) is grad mu . grad u^T and a gradient, which the pressure takes up.
struct AddTransposedStress {
  StateView state;
  mesh::HaloView work;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const GridView& grid = state.grid;
    const Array<Real3, 3> gradient = state.velocity_gradient(block, cell);
    const Real3 slope =
        StateView{grid, state.sides, work, 0}.slope(block, cell, grid.fields.eddy_viscosity);
    const Real3 width = grid.widths(block);
    const double volume = grid.walls.volume(grid.walls.id(block, cell));
    Real3 weight{};
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) weight[d] = volume * slope[d] * reciprocal(width[d]);
    const mesh::Cursor terms = work.cursor(block, cell);
    KEEL_UNROLL
    for (int i = 0; i < 3; ++i) {
      if (i < grid.dimensions())
        terms[i] += vectors::dot(weight, {gradient[0][i], gradient[1][i], gradient[2][i]});
    }
  }
};

/// What the kernels need to know of the component that diffuses.
struct Diffusing {
  GridView grid;
  SidesView sides;
  int component;
  double coefficient;

  KEEL_INLINE double value(const mesh::Cursor& cell) const {
    return grid.fields.is_mass_fraction(component) ? cell[component] / cell[grid.fields.density]
                                                   : cell[component];
  }

  /// The body holds the velocity at 0, and passes no scalar.
  KEEL_INLINE double wall_coupling(int block, int id) const {
    if (id < 0 || !grid.fields.is_velocity(component)) return 0;
    const double width = grid.widths(block)[0];
    return coefficient * grid.walls.cells[id].wall_coupling * grid.cell_volume(block) /
           (width * width);
  }

  /// What the given values at the sides send into a cell that holds 0.
  KEEL_INLINE double from_sides(const mesh::Couplings<double>& couplings, int block,
                                const Int3& cell, double progress) const {
    double sum = 0;
    KEEL_UNROLL
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      if (!sides.conditions[axis][side].gives(component) ||
          !grid.is_on_side(block, cell, axis, side))
        continue;
      double given = sides.value(block, axis, side, cell, component, progress);
      if (grid.fields.is_mass_fraction(component))
        given /= sides.value(block, axis, side, cell, grid.fields.density, progress);
      sum += couplings.face(block, cell, axis, side) * given;
    }
    return sum;
  }

  /// What multiplies the time derivative.
  KEEL_INLINE double capacity(const MidDensity& density, int block, const Int3& cell) const {
    if (!grid.fields.has_inertia(component)) return 1;
    if (!grid.fields.is_conserved(component) || density.uniform > 0) return density(block, cell);
    return density.second(block, cell)[density.component];
  }
};

/// The faces of cut cells are wholly implicit. That leaves room for CorrectCutFaces to be explicit.
struct FillDiffusionFaces {
  Diffusing what;
  mesh::HaloView work;
  int eddy_viscosity;
  double theta;
  View<double> faces;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const GridView& grid = what.grid;
    for_each_own_face(grid, cell, [&](int axis, int side) {
      const Int3 other = mesh::stepped(cell, axis, 2 * side - 1);
      const bool is_outer = grid.is_on_side(block, cell, axis, side);
      double coefficient = what.coefficient;
      if (is_outer && !what.sides.conditions[axis][side].gives(what.component)) {
        coefficient = 0;
      } else if (eddy_viscosity != Fields::absent) {
        coefficient += 0.5 * (work.cursor(block, cell)[eddy_viscosity] +
                              work.cursor(block, other)[eddy_viscosity]);
      }
      if (!is_outer && (grid.walls.is_partial(grid.walls.id(block, cell)) ||
                        grid.walls.is_partial(grid.walls.id(block, other)))) {
        coefficient /= theta;
      }
      // Values sit at centroids.
      const auto offset = [&](const Int3& at) {
        return mesh::along(grid.walls.centroid(grid.walls.id(block, at)), axis);
      };
      const double stretch = is_outer ? -2 * offset(cell) : offset(other) - offset(cell);
      constexpr double least_distance = 0.01;
      faces[grid.shape.face(axis, block, cell, side)] =
          coefficient * face_coupling(grid, block, cell, axis, side) /
          max(1 + (2 * side - 1) * stretch, least_distance);
    });
  }
};

struct FlattenComponent {
  Diffusing what;
  Cells from;
  View<double> to;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    to[what.grid.shape.cell(block, cell)] = what.value(from(block, cell));
  }
};

struct StoreTerm {
  Diffusing what;
  mesh::Couplings<double> couplings;
  View<const double> values;
  View<const double> image;
  double progress;
  Cells work;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int at = what.grid.shape.cell(block, cell);
    const int id = what.grid.walls.id(block, cell);
    double gain = what.from_sides(couplings, block, cell, progress) - image[at];
    if (id >= 0) gain -= what.wall_coupling(block, id) * values[at];
    work(block, cell)[what.component] = gain * reciprocal(what.grid.cell_volume(block));
  }
};

/// The line between two centroids crosses their face aslant. Taking out what the slope along the
/// face adds to their difference makes the flux exact for linear fields, and the solution second
/// order. The solve can then keep its symmetric couplings, for it only finds the change.
struct CorrectCutFaces {
  Diffusing what;
  mesh::HaloView values;
  View<const double> faces;
  double theta;
  Cells work;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const GridView& grid = what.grid;
    const int id = grid.walls.id(block, cell);
    if (id < 0) return;
    const auto value = [&](const Int3& at) { return what.value(values.cursor(block, at)); };
    const auto slope = [&](const WallCell& wall, const Int3& at) {
      return WallFit(
                 wall, grid.dimensions(), value(at),
                 [&](int axis, int side) { return value(mesh::stepped(at, axis, 2 * side - 1)); })
          .slope;
    };
    const WallCell& own = grid.walls.cells[id];
    const Real3 own_slope = slope(own, cell);
    double gain = 0;
    KEEL_NO_UNROLL
    for (int face = 0; face < 2 * grid.dimensions(); ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      const Int3 at = mesh::stepped(cell, axis, 2 * side - 1);
      const int other_id = grid.walls.id(block, at);
      if (own.faces[axis][side].aperture == 0 || grid.is_on_side(block, cell, axis, side) ||
          !(grid.walls.is_partial(id) || grid.walls.is_partial(other_id)))
        continue;
      const WallCell& other = grid.walls.cells[other_id];
      Real3 aslant{};
      KEEL_UNROLL
      for (int d = 0; d < 3; ++d) aslant[d] = d == axis ? 0 : other.centroid[d] - own.centroid[d];
      const double along_face = (own.volume * vectors::dot(own_slope, aslant) +
                                 other.volume * vectors::dot(slope(other, at), aslant)) /
                                (own.volume + other.volume);
      gain += faces[grid.shape.face(axis, block, cell, side)] *
              ((theta - 1) * (value(at) - value(cell)) - theta * along_face);
    }
    work(block, cell)[what.component] += gain / grid.cell_volume(block);
  }
};

/// The equation is for the change over the step, divided by theta. The wall is wholly implicit:
/// Crank-Nicolson would leave the smallest cells ringing.
struct FillDiffusionMasses {
  Diffusing what;
  MidDensity density;
  double dt;
  double theta;
  View<double> masses;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const GridView& grid = what.grid;
    const int id = grid.walls.id(block, cell);
    const double content =
        what.capacity(density, block, cell) * grid.walls.volume(id) * grid.cell_volume(block);
    masses[grid.shape.cell(block, cell)] = (content / dt + what.wall_coupling(block, id)) / theta;
  }
};

/// The next velocity lacks the old pressure gradient, which the projection will replace.
struct DiffusionStep {
  Diffusing what;
  MidDensity density;
  double dt;

  KEEL_INLINE double pressure_impulse(int block, const Int3& cell) const {
    const Fields& fields = what.grid.fields;
    if (!fields.is_velocity(what.component)) return 0;
    return dt * density.first(block, cell)[fields.pressure_gradient + what.component];
  }
};

struct DiffusionResidual {
  DiffusionStep step;
  mesh::Couplings<double> couplings;
  Cells work;
  double rate;  ///< 1 / dt
  double inverse_theta;
  bool sides_change;
  View<double> residual;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const auto& [what, density, dt] = step;
    const double change =
        what.value(density.second(block, cell)) - what.value(density.first(block, cell));
    const double impulse =
        what.capacity(density, block, cell) * change - step.pressure_impulse(block, cell);
    const double volume = what.grid.walls.volume(what.grid.walls.id(block, cell));
    double sum = inverse_theta * what.grid.cell_volume(block) *
                 (volume * impulse * rate + work(block, cell)[what.component]);
    if (sides_change)
      sum +=
          what.from_sides(couplings, block, cell, 1) - what.from_sides(couplings, block, cell, 0);
    residual[what.grid.shape.cell(block, cell)] = sum;
  }
};

struct StoreDiffused {
  DiffusionStep step;
  View<const double> change;
  double scale;
  View<Real3> friction;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const auto& [what, density, dt] = step;
    const mesh::Cursor next = density.second(block, cell);
    double value =
        what.value(density.first(block, cell)) + scale * change[what.grid.shape.cell(block, cell)];
    const int id = what.grid.walls.id(block, cell);
    if (id >= 0 && what.grid.fields.is_velocity(what.component) &&
        what.grid.walls.cells[id].cut_number >= 0) {
      friction[what.grid.walls.cells[id].cut_number][what.component] =
          what.wall_coupling(block, id) * value;
    }
    if (what.grid.fields.is_mass_fraction(what.component)) value *= next[density.component];
    next[what.component] =
        value + step.pressure_impulse(block, cell) * reciprocal(density(block, cell));
  }
};

KEEL_LAUNCHES Diffusion::Diffusion(Grid& grid, Equations& equations)
    : grid_(grid), equations_(equations) {
  const Physics& physics = grid.settings().physics;
  const Fields& fields = grid.fields();
  for (int c = 0; c < fields.advected; ++c) {
    coefficients_[c] = fields.is_velocity(c) ? physics.viscosity
                       : c == fields.density ? 0
                       : c == fields.temperature
                           ? physics.conductivity
                           : physics.tracers[c - fields.density - 1].diffusivity;
    if (coefficients_[c] > 0 || (fields.is_velocity(c) && physics.les_model != LesModel::none))
      components_ |= 1U << c;
  }
}

KEEL_LAUNCHES Diffusion::Kind Diffusion::kind_of(int component) const {
  Kind kind{coefficients_[component], grid_.fields().is_velocity(component), 0};
  for (int face = 0; face < 6; ++face) {
    if (grid_.sides().condition(face / 2, face % 2).gives(component))
      kind.given_sides |= 1U << face;
  }
  return kind;
}

KEEL_LAUNCHES void Diffusion::load_faces(int component, bool needs_arrays) {
  const Kind kind = kind_of(component);
  const int eddy_viscosity = kind.is_velocity ? grid_.fields().eddy_viscosity : Fields::absent;
  if (grid_.is_plain() && eddy_viscosity == Fields::absent && !needs_arrays) {
    couplings_.uniform = uniform_couplings(grid_, kind.coefficient, [&](int axis, int side) {
      return !grid_.sides().condition(axis, side).gives(component);
    });
    prepared_.reset();
    return;
  }
  if (couplings_.uniform) prepared_.reset();
  couplings_.uniform.reset();
  if (loaded_ == kind) return;
  loaded_ = kind;
  prepared_.reset();
  mesh::resize_with_zeros(couplings_.faces, grid_.shape().face_count());
  mesh::walk(grid_.blocks(), grid_.shape().cells(), 8 * Index{grid_.fields().dimensions},
             FillDiffusionFaces{{grid_.view(), grid_.sides().view(), component, kind.coefficient},
                                grid_.work().around(),
                                eddy_viscosity,
                                grid_.settings().method.theta,
                                couplings_.faces.view()});
  grid_.adjacency().match_faces(couplings_.faces.view(), grid_.shape(), 1);
}

KEEL_LAUNCHES void Diffusion::find_terms() {
  const Physics& physics = grid_.settings().physics;
  const bool has_eddies = physics.les_model != LesModel::none;
  const Index vector_bytes = 8 * Index{grid_.fields().dimensions};
  if (has_eddies) {
    mesh::walk(grid_.blocks(), grid_.shape().cells(), 16 + vector_bytes,
               FindEddyViscosity{state_view(grid_, 0), physics.les_model,
                                 physics.les_constant * std::pow(grid_.geometry().cell_volume(0),
                                                                 1.0 / grid_.fields().dimensions),
                                 grid_.cells(grid_.work())});
    grid_.work().fill_halo();
    loaded_.reset();
  }
  // Scalars come last here and first in diffuse(), so that they share their faces.
  for (int c = 0; c < grid_.fields().advected; ++c) {
    if ((components_ >> c & 1) != 0) find_term(c, grid_.state(), 0);
  }
  if (has_eddies) {
    mesh::walk(grid_.blocks(), grid_.shape().cells(), 8 + 3 * vector_bytes,
               AddTransposedStress{state_view(grid_, 0), grid_.work().around()});
  }
}

KEEL_LAUNCHES void Diffusion::find_term(int component, Sheet& sheet, double progress) {
  load_faces(component, false);
  prepared_.reset();
  couplings_.masses.reset(0);
  const Diffusing what{grid_.view(), grid_.sides().view(), component, coefficients_[component]};
  const auto [values, image] = equations_.iteration().spare_cells();
  mesh::walk(grid_.blocks(), grid_.shape().cells(), 16,
             FlattenComponent{what, grid_.cells(sheet), values});
  mesh::CellMultigrid& multigrid = equations_.multigrid();
  multigrid.prepare_exact(couplings_);
  multigrid.apply(couplings_, image, values);
  mesh::walk(grid_.blocks(), grid_.shape().cells(), 16,
             StoreTerm{what, multigrid.exact(couplings_), values, image, progress,
                       grid_.cells(grid_.work())});
  if (!grid_.walls().exist()) return;
  mesh::walk(grid_.blocks(), grid_.shape().cells(), 4,
             CorrectCutFaces{what, sheet.around(), couplings_.faces.view(),
                             grid_.settings().method.theta, grid_.cells(grid_.work())});
}

KEEL_LAUNCHES void Diffusion::diffuse(int component, double dt, const Extremes& extremes,
                                      bool has_uniform_density) {
  if ((components_ >> component & 1) == 0) return;
  const Fields& fields = grid_.fields();
  const Kind kind = kind_of(component);
  const double theta = grid_.settings().method.theta;
  const bool has_inertia = fields.has_inertia(component);
  const double least_capacity = has_inertia ? extremes.least_density : 1;
  const DiffusionStep step{{grid_.view(), grid_.sides().view(), component, kind.coefficient},
                           {grid_.cells(grid_.state()), grid_.cells(grid_.next()), fields.density,
                            has_uniform_density ? extremes.least_density : 0},
                           dt};
  const Int3 size = grid_.shape().cells();
  const double volume = grid_.geometry().cell_volume(0);

  load_faces(component, has_inertia && !has_uniform_density);
  if (!kind.is_velocity || prepared_ != kind) {
    const double mass =
        least_capacity * grid_.geometry().cell_volume(grid_.finest_level()) / (theta * dt);
    const auto none = [](int /*axis*/, int /*side*/) { return false; };
    const Real3 face = uniform_couplings(grid_, kind.coefficient, none).face;
    couplings_.typical = mass + face[0];
    couplings_.stiffness = 2 * (face[0] + face[1] + face[2]) / mass;
    if (couplings_.uniform) {
      couplings_.uniform->mass = mass;
    } else {
      mesh::resize_with_zeros(couplings_.masses, grid_.shape().cell_count());
      mesh::walk(grid_.blocks(), size, 24,
                 FillDiffusionMasses{step.what, step.density, dt, theta, couplings_.masses.view()});
    }
    equations_.multigrid().prepare(couplings_);
    prepared_ = kind;
  }

  mesh::walk(
      grid_.blocks(), size, 40,
      DiffusionResidual{step, equations_.multigrid().exact(couplings_), grid_.cells(grid_.work()),
                        1 / dt, 1 / theta, grid_.sides().depend_on_time(),
                        equations_.iteration().cleared_residual(false)});
  // The tolerance is relative to the whole right-hand side, of which this is the change.
  const double largest = kind.is_velocity ? extremes.largest_speed()
                                          : extremes.scalars[component - fields.density - 1];
  const double content = largest * (fields.is_mass_fraction(component) ? 1 : least_capacity);
  const auto [change, scale] = equations_.solve(
      {kind.is_velocity ? "viscous solve"
                        : "diffusion of " + name_of(fields.quantities()[component]),
       "ns.visc_tol", "Take shorter steps"},
      couplings_, couplings_.uniform ? 1 : 2, false,
      {.relative = grid_.settings().tolerances.viscous.relative,
       .reference = content * volume / (theta * dt)});
  mesh::walk(grid_.blocks(), size, 32, StoreDiffused{step, change, scale, grid_.friction()});
}

}  // namespace keel::flow
