

#include "keel/flow/survey.hpp"
#include "keel/flow/vectors.hpp"
#include "keel/mesh/runs.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/reduce.hpp"

namespace keel::flow {

/// Finds a cell from its number on this rank.
struct CellNumbers {
  Divisor per_block;
  mesh::Extent extent;

  struct Found {
    int block;
    Int3 cell;
  };

  KEEL_INLINE Found operator[](Index number) const {
    const auto [block, within] = per_block.divide(static_cast<int>(number));
    return {block, extent.cell(within)};
  }
};

/// The least density is negated, so that it too is a maximum.
struct ExtremesTerm {
  GridView grid;
  CellNumbers numbers;
  Cells state;
  Cells before;
  mesh::HaloView around;
  bool has_change;
  double gravity;
  Index first_cell;

  KEEL_HD Extremes operator()(Index number) const {
    const auto [block, cell] = numbers[number];
    const Fields& fields = grid.fields;
    const int id = grid.walls.id(block, cell);
    Extremes result{.least_density = -HUGE_VAL};
    if (id == WallsView::solid) return result;
    const mesh::Cursor values = state(block, cell);
    const double density = values[fields.density];
    const double refinement = 1 << grid.level(block);
    // The limit that forces set binds on level 0, where a cut cell's is averaged with others'.
    const double inverse = reciprocal(density);
    const double dilution = id >= 0 ? reciprocal(refinement) : 1;
    double square = 0;
    double old_square = 0;
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (d >= fields.dimensions) continue;
      result.speed[d] = abs(values[d]);
      result.crossing_rate[d] = refinement * result.speed[d];
      const double force = (d == fields.dimensions - 1 ? gravity : 0) -
                           inverse * values[fields.pressure_gradient + d];
      result.acceleration[d] = dilution * abs(force);
      square += values[d] * values[d];
      if (has_change) old_square += before(block, cell)[d] * before(block, cell)[d];
    }
    if (const int up = fields.dimensions - 1; gravity != 0 && grid.walls.aperture(id, up, 1) > 0) {
      // Layers at rest feel no force, yet swing or overturn at the buoyancy frequency.
      const double above = around.cursor(block, mesh::stepped(cell, up, 1))[fields.density];
      result.buoyancy = 2 * abs(gravity * (above - density)) / (above + density);
    }
    if (has_change) result.speed_change = abs(sqrt(square) - sqrt(old_square));
    result.least_density = -density;
    result.most_density = density;
    double all = square + density;
    KEEL_UNROLL
    for (int i = 0; i < 3; ++i) {
      if (fields.density + 1 + i < fields.advected)
        result.scalars[i] = abs(values[fields.density + 1 + i]);
      all += result.scalars[i];
    }
    const bool is_cold = fields.temperature != Fields::absent && values[fields.temperature] <= 0;
    if (!is_finite(all) || density <= 0 || is_cold)
      result.unsound = static_cast<double>(first_cell + number + 1);
    return result;
  }
};

struct TotalsTerm {
  GridView grid;
  CellNumbers numbers;
  Cells state;

  KEEL_HD Totals operator()(Index number) const {
    const auto [block, cell] = numbers[number];
    const Fields& fields = grid.fields;
    const double volume = grid.cell_volume(block) * grid.walls.volume(grid.walls.id(block, cell));
    const mesh::Cursor values = state(block, cell);
    const double tracer = values[fields.density + 1];
    Totals result{
        .volume = volume,
        .mass = volume * values[fields.density],
        .tracer = volume * tracer,
        .tracer_square = volume * tracer * tracer,
        .expansion = fields.expansion == Fields::absent ? 0 : volume * values[fields.expansion]};
    double square = 0;
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (d >= fields.dimensions) continue;
      result.momentum[d] = result.mass * values[d];
      square += values[d] * values[d];
    }
    result.kinetic_energy = result.mass * square / 2;
    result.largest_speed = sqrt(square);
    return result;
  }
};

struct MassAboutTerm {
  GridView grid;
  CellNumbers numbers;
  Cells state;
  double density;

  KEEL_HD MassAbout operator()(Index number) const {
    const auto [block, cell] = numbers[number];
    const double volume = grid.cell_volume(block) * grid.walls.volume(grid.walls.id(block, cell));
    const double excess = volume * (state(block, cell)[grid.fields.density] - density);
    return {max(-excess, 0.0), max(excess, 0.0)};
  }
};

struct LoadsTerm {
  GridView grid;
  View<const PatchCell> cut_cells;
  View<const Real3> friction;
  PressureView pressure;
  Real3 centre;

  KEEL_HD Loads operator()(Index number) const {
    const auto& [patch, cell, id] = cut_cells[number];
    const int block = grid.walls.block_of_patch[patch];
    const WallCell& wall = grid.walls.cells[id];
    const double width = grid.widths(block)[0];
    const double area = grid.cell_volume(block) / width;
    const double p = pressure.at(block, cell, wall.wall_centroid);
    Real3 arm = grid.position(block, cell, wall.wall_centroid);
    Real3 force{};
    Loads result{};
    for (int d = 0; d < grid.dimensions(); ++d) {
      result.pressure[d] = p * wall.wall_area[d] * area;
      result.friction[d] = friction[number][d];
      force[d] = result.pressure[d] + result.friction[d];
      arm[d] -= centre[d];
    }
    result.torque = vectors::cross(arm, force);
    return result;
  }
};

namespace {

template <class T, int sums>
class SurveyReduction {
 public:
  explicit SurveyReduction(const T& identity = {}) : reduction_(identity) {}

  template <class Term>
  T operator()(const Indices& indices, const Term& term) {
    return ranks::combine(reduction_(indices, term), SumsAndMaxima<T, sums>{});
  }

 private:
  Reduction<T, SumsAndMaxima<T, sums>, 2048> reduction_;
};

CellNumbers cell_numbers(const Grid& grid) {
  return {Divisor(grid.shape().cells_per_block()), mesh::Extent(grid.shape().cells())};
}

}  // namespace

struct Survey::Reductions {
  SurveyReduction<Extremes, 0> extremes{Extremes{.least_density = -HUGE_VAL}};
  SurveyReduction<Totals, 9> totals;
  SurveyReduction<MassAbout, 2> mass;
  SurveyReduction<Loads, 9> loads;
};

KEEL_LAUNCHES Survey::Survey(Grid& grid)
    : grid_(grid), reductions_(std::make_unique<Reductions>()) {}
KEEL_LAUNCHES Survey::~Survey() = default;

KEEL_LAUNCHES Extremes Survey::extremes(bool has_change) {
  const GridView view = grid_.view();
  Extremes all = reductions_->extremes(
      {grid_.own_cells(), grid_.own_cells() * 8 * (view.fields.advected + view.dimensions())},
      ExtremesTerm{view, cell_numbers(grid_), grid_.cells(grid_.state()), grid_.cells(grid_.next()),
                   grid_.state().around(), has_change, grid_.settings().physics.gravity,
                   grid_.mesh().first_leaf() * grid_.geometry().cells_per_block()});
  all.least_density = -all.least_density;
  for (int d = 0; d < 3; ++d) all.crossing_rate[d] /= view.spacing[d];
  return all;
}

KEEL_LAUNCHES Totals Survey::totals(const Sheet& sheet) {
  return reductions_->totals({grid_.own_cells(), grid_.own_cells() * 8 * grid_.fields().advected},
                             TotalsTerm{grid_.view(), cell_numbers(grid_), grid_.cells(sheet)});
}

KEEL_LAUNCHES MassAbout Survey::mass_about(const Sheet& sheet, double density) {
  return reductions_->mass(
      {grid_.own_cells(), 8 * grid_.own_cells()},
      MassAboutTerm{grid_.view(), cell_numbers(grid_), grid_.cells(sheet), density});
}

KEEL_LAUNCHES Loads Survey::loads(const PressureView& pressure) {
  const View<const PatchCell> cut_cells = grid_.walls().cut_cells();
  return reductions_->loads({cut_cells.size(), 256 * cut_cells.size()},
                            LoadsTerm{grid_.view(), cut_cells, grid_.friction(), pressure,
                                      grid_.settings().output.torque_centre});
}

}  // namespace keel::flow
