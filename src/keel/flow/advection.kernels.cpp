#include "keel/flow/advection.hpp"
#include "keel/flow/godunov_tile.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::flow {

using mesh::stepped;

/// The solution of Burgers' equation at a face. Speeds that cancel to within the dead band give
/// 0, so that rounding does not choose a side.
template <class Real>
KEEL_INLINE Real riemann_velocity(const Real& below, const Real& above, double dead_band) {
  const Real sum = below + above;
  return select((below <= 0 && above >= 0) || abs(sum) < dead_band, Real(0),
                select(sum > 0, below, above));
}

template <int D>
struct PredictFaces {
  static constexpr int team_size = D > 2 ? 384 : 256;
  static constexpr int threads_per_unit = 768;
  GodunovSetup setup;
  View<double> faces;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const GodunovTile<D, Team> tile(setup, team);
    tile.load_velocity(false, 0, 0);
    KEEL_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      tile.load_component(axis, false);
      tile.find_losses(axis);
      // From each side: the loss() along this axis is free.
      tile.each(setup.own_faces[axis], {}, [&](const auto& at) {
        const auto speed = [&](int by) { return load(tile.courant(axis), at.near + by, at.count); };
        const auto below = tile.face_value(axis, at, true, speed(-tile.near_stride(axis)));
        const auto above = tile.face_value(axis, at, false, -speed(0));
        store(tile.loss(axis), at.near, below, at.count);
        store(tile.fluxes(axis), at.near, above, at.count);
      });
      if (tile.touches_sides() || setup.grid.walls.patch(tile.block()) != WallsView::plain) {
        tile.template each<1>(setup.own_faces[axis], {},
                              [&](const auto& at) { mend(tile, axis, at); });
      }
      tile.each(setup.own_faces[axis], {}, [&](const auto& at) {
        store(faces, setup.grid.shape.face(axis, tile.block(), tile.in_block(at.cell)),
              riemann_velocity(load(tile.loss(axis), at.near, at.count),
                               load(tile.fluxes(axis), at.near, at.count), setup.dead_band),
              at.count);
      });
      team.barrier();
    }
  }

  template <class Tile, class Place>
  KEEL_INLINE void mend(const Tile& tile, int axis, const Place& at) const {
    double& below = tile.loss(axis)[at.near];
    double& above = tile.fluxes(axis)[at.near];
    const WallsView& walls = setup.grid.walls;
    const Int3 lower = stepped(at.cell, axis, -1);
    const int lower_id = walls.id(tile.block(), tile.in_block(lower));
    const int upper_id = walls.id(tile.block(), tile.in_block(at.cell));
    if (walls.aperture(upper_id, axis, 0) == 0) {
      below = above = 0;
      return;
    }
    if (lower_id >= 0) below = tile.value_near_wall(walls.cells[lower_id], lower, axis, 1);
    if (upper_id >= 0) above = tile.value_near_wall(walls.cells[upper_id], at.cell, axis, 0);
    const int side = tile.side_at(at.cell, axis);
    if (side < 0) return;
    if (setup.sides.conditions[axis][side].gives(axis)) {
      below = above = tile.given(at.cell, axis, side, axis, false, 0.5);
    } else {
      below = above = side == 0 ? min(above, 0.0) : max(below, 0.0);
    }
  }
};

template <int D>
struct Advect {
  static constexpr int team_size = D > 2 ? 384 : 256;
  static constexpr int threads_per_unit = 768;
  GodunovSetup setup;
  View<const double> faces;
  Cells next;
  bool skips_density;
  View<const mesh::Link> flux_targets;
  View<double> level_fluxes;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const GodunovTile<D, Team> tile(setup, team);
    const Fields& fields = setup.grid.fields;
    const bool has_body = setup.grid.walls.patch(tile.block()) != WallsView::plain;
    tile.load_velocity(true, fields.carrier, 0.5);
    KEEL_NO_UNROLL
    for (int c = 0; c < fields.advected; ++c) {
      if (c == fields.density && skips_density) continue;
      tile.load_component(c, fields.is_momentum(c));
      tile.find_losses(-1);
      KEEL_UNROLL
      for (int axis = 0; axis < D; ++axis) {
        tile.each(setup.own_faces[axis], {}, [&](const auto& at) {
          const auto speed =
              tile.step_per_width(axis) * load(faces, place_of(tile, axis, at.cell), at.count);
          store(tile.fluxes(axis), at.near,
                speed * tile.face_value(axis, at, speed > 0, abs(speed)), at.count);
        });
      }
      if (has_body || tile.touches_sides()) {
        KEEL_NO_UNROLL
        for (int axis = 0; axis < D; ++axis) {
          tile.template each<1>(setup.own_faces[axis], {},
                                [&](const auto& at) { mend(tile, c, axis, at); });
        }
      }
      team.barrier();
      if (!flux_targets.empty()) pass_between_levels(team, tile, c);
      tile.each(setup.own, {}, [&](const auto& at) { update(tile, c, at, has_body); });
      team.barrier();
    }
  }

  template <class Tile>
  KEEL_INLINE Index place_of(const Tile& tile, int axis, const Int3& cell) const {
    return setup.grid.shape.face(axis, tile.block(), tile.in_block(cell));
  }

  template <class Tile, class Place>
  KEEL_INLINE void mend(const Tile& tile, int c, int axis, const Place& at) const {
    const WallsView& walls = setup.grid.walls;
    const double velocity = faces[place_of(tile, axis, at.cell)];
    const double speed = velocity * setup.dt / mesh::along(setup.grid.widths(tile.block()), axis);
    const int exit = velocity > 0 ? 1 : 0;
    const Int3 upwind = stepped(at.cell, axis, -exit);
    const int id = walls.id(tile.block(), tile.in_block(upwind));
    const double flow = speed * walls.aperture(id, axis, exit);
    double& flux = tile.fluxes(axis)[at.near];
    if (const int side = tile.side_at(at.cell, axis); side == 1 - exit) {
      // Fluid enters. Through an outflow it brings the values of the cell inside.
      flux = flow * (setup.sides.conditions[axis][side].gives(c)
                         ? tile.given(at.cell, axis, side, c, setup.grid.fields.is_momentum(c), 0.5)
                         : tile.values()[tile.place(upwind).wide]);
    } else if (id != WallsView::plain) {
      flux = flow == 0 ? 0 : flow * tile.value_near_wall(walls.cells[id], upwind, axis, exit);
    }
  }

  /// A coarser neighbour gets the mean of this block's fluxes. Those of a finer one come later.
  template <class Team, class Tile>
  KEEL_INLINE void pass_between_levels(const Team& team, const Tile& tile, int c) const {
    KEEL_NO_UNROLL
    for (int face = 0; face < 2 * D; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      const mesh::Relation relation =
          setup.grid.adjacency.across(tile.block(), axis, side).relation;
      const Int3 size = setup.own.size();
      const Int3 first = mesh::replaced({}, axis, side * mesh::along(size, axis));
      if (relation != mesh::Relation::coarser && relation != mesh::Relation::finer) continue;
      if (mesh::along(tile.in_block(first), axis) !=
          side * mesh::along(setup.grid.shape.cells(), axis))
        continue;
      const Int3 coarse = mesh::replaced(mesh::halved(size), axis, 1);
      team.for_each(static_cast<int>(mesh::volume_of(coarse)), [&](int i) {
        const Int3 cell = mesh::shifted(
            first,
            mesh::doubled({i % coarse[0], i / coarse[0] % coarse[1], i / (coarse[0] * coarse[1])}));
        double sum = 0;
        KEEL_UNROLL
        for (int part = 0; part < 1 << D; ++part) {
          if ((part >> axis & 1) != 0) continue;
          double& flux =
              tile.fluxes(axis)[tile.place(mesh::shifted(cell, mesh::corner_of(part))).near];
          sum += flux;
          if (relation == mesh::Relation::finer) flux = 0;
        }
        if (relation == mesh::Relation::finer) return;
        const mesh::Link& link = flux_targets[6 * Index{tile.block()} + face];
        const Int3 there = mesh::replaced(mesh::halved(tile.in_block(cell)), axis, 0);
        level_fluxes[link.at(there) + c * link.component_stride] = sum / (1 << D);
      });
    }
    team.barrier();
  }

  template <class Tile, class Place>
  KEEL_INLINE void update(const Tile& tile, int c, const Place& at, bool has_body) const {
    const Fields& fields = setup.grid.fields;
    const Int3 cell = tile.in_block(at.cell);
    Pack<double> net = 0;
    KEEL_UNROLL
    for (int d = 0; d < D; ++d) {
      net += load(tile.fluxes(d), at.near + tile.near_stride(d), at.count) -
             load(tile.fluxes(d), at.near, at.count);
    }
    if (has_body) {
      net *= mesh::generate_run<double>(at.count, [&](int lane) {
        const double volume =
            setup.grid.walls.volume(setup.grid.walls.id(tile.block(), stepped(cell, 0, lane)));
        return volume > 0 ? 1 / volume : 0;
      });
    }
    const Pack<double> old = load(tile.values(), at.wide, at.count);
    if (fields.mid_expansion != Fields::absent && !fields.is_conserved(c)) {
      Pack<double> middle = old;
      for (int d = 0; d < D && !has_body; ++d)
        middle -= 0.5 * load(tile.loss(d), at.near, at.count);
      const mesh::Cursor work = setup.work.cursor(tile.block(), cell);
      net -= setup.dt * middle * load(work.values, work.at(fields.mid_expansion), at.count);
    }
    const mesh::Cursor to = next(tile.block(), cell);
    store(to.values, to.at(c), old - net, at.count);
  }
};

struct AddFinerFluxes {
  GridView grid;
  mesh::LevelFluxes fluxes;
  Cells next;
  bool skips_density;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    KEEL_NO_UNROLL
    for (int face = 0; face < 2 * grid.dimensions(); ++face) {
      if (grid.beyond(block, cell, face / 2, face % 2) != mesh::Relation::finer) continue;
      const mesh::Cursor flux = fluxes.cursor(block, face / 2, face % 2, cell);
      for (int c = 0; c < grid.fields.advected; ++c) {
        if (c == grid.fields.density && skips_density) continue;
        next(block, cell)[c] += face % 2 == 0 ? flux[c] : -flux[c];
      }
    }
  }
};

namespace {

Int3 largest_tile(int dimensions) {
  if (!device().is_gpu) return dimensions == 2 ? Int3{64, 16, 1} : Int3{32, 8, 8};
  if (dimensions == 2) return {32, 16, 1};
  constexpr Index scratch_for_cube = 104 << 10;
  return {8, 8, device().scratch_bytes >= scratch_for_cube ? 8 : 2};
}

GodunovSetup setup_of(Grid& grid, const AdvectionStep& step) {
  const Settings& settings = grid.settings();
  const int dimensions = grid.fields().dimensions;
  GodunovSetup setup{.grid = grid.view(),
                     .sides = grid.sides().view(),
                     .state = grid.state().around(),
                     .work = grid.work().around(),
                     .dt = step.dt,
                     .gravity = settings.physics.gravity,
                     .viscosity = settings.physics.viscosity,
                     .dead_band = 1e-8 * min(1.0, step.largest_speed),
                     .diffusing = step.diffusing,
                     .uses_parabolas = settings.method.advection == AdvectionScheme::ppm,
                     .has_forces_in_transverse = settings.method.has_forces_in_transverse,
                     // Even tiles hold whole faces of a coarser neighbour.
                     .tiling = {grid.geometry().interior(), largest_tile(dimensions), {2, 2, 2}}};
  const mesh::Box tile{.size = setup.tiling.size()};
  const Int3 near = tile.grown(1, dimensions).size;
  setup.own = mesh::Extent(tile.size);
  setup.near = mesh::Extent(near);
  setup.wide = mesh::Extent(tile.grown(halo_depth, dimensions).size);
  for (int d = 0; d < dimensions; ++d) {
    setup.own_faces[d] = mesh::Extent(stepped(tile.size, d, 1));
    setup.near_faces[d] = mesh::Extent(stepped(near, d, -1));
  }
  return setup;
}

Tiles tiles_of(const Grid& grid, const GodunovSetup& setup, int values_per_cell) {
  return {.count = setup.tiling.count(grid.blocks()),
          .bytes = grid.own_cells() * values_per_cell * bytes_of<double>,
          .scratch_bytes = (setup.array_values() + GodunovSetup::zone_values) * bytes_of<double>,
          .threads = setup.near.volume()};
}

}  // namespace

KEEL_LAUNCHES void predict_face_velocities(Grid& grid, const AdvectionStep& step,
                                           View<double> faces) {
  const GodunovSetup setup = setup_of(grid, step);
  const int dimensions = grid.fields().dimensions;
  mesh::with_dimensions(dimensions, [&](auto d) {
    for_each_tile(tiles_of(grid, setup, 4 * dimensions + 1),
                  PredictFaces<decltype(d)::value>{setup, faces});
  });
  grid.adjacency().match_faces(faces, grid.shape(), 2.0 / (1 << dimensions));
}

KEEL_LAUNCHES void advect(Grid& grid, const AdvectionStep& step, View<const double> faces) {
  const GodunovSetup setup = setup_of(grid, step);
  const Fields& fields = grid.fields();
  const Cells next = grid.cells(grid.next());
  const mesh::LevelFluxes fluxes = grid.work().halo.level_fluxes();
  mesh::with_dimensions(fields.dimensions, [&](auto d) {
    for_each_tile(tiles_of(grid, setup, 4 * fields.dimensions + 2 * fields.advected),
                  Advect<decltype(d)::value>{setup, faces, next, step.has_uniform_density,
                                             grid.flux_targets(), fluxes.buffer});
  });
  if (!grid.adjacency().has_levels()) return;
  grid.work().halo.exchange_fluxes();
  mesh::walk(grid.blocks(), grid.shape().cells(), 8,
             AddFinerFluxes{setup.grid, fluxes, next, step.has_uniform_density});
}

}  // namespace keel::flow
