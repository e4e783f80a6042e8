#pragma once

#include "keel/amr/inspection.hpp"
#include "keel/amr/sweeper.hpp"

namespace keel::amr {

/// One whole stage of a tile in one pass: fluxes, update, floors, soundness and the next step size.
template <class L>
struct Update {
  using Real = Pack<double>;
  using Values = Array<Real, Group<L>::width>;
#ifndef TUNE_THREADS
#define TUNE_THREADS 320
#define TUNE_UNIT 640
#endif
  static constexpr int team_size = TUNE_THREADS;
  static constexpr int threads_per_unit = TUNE_UNIT;

  L law;
  Stage stage;
  View<const mesh::BlockInfo> blocks;
  VolumePlan plan;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    if (stage.clock().skips(stage.reporter.stage)) return;
    const mesh::Tiling::Tile tile = plan.tiling.tile(team.tile());
    const mesh::BlockInfo& info = blocks[tile.item];
    const int dimensions = stage.in.dimensions;
    const View<double> scratch = team.template scratch<double>();

    for (auto group = Group<L>::coupled(); group.exists(); group = group.next(stage.scalars)) {
      for (int axis = 0; axis < dimensions; ++axis) {
        const Sweeper<L, Team> sweeper{law,
                                       stage,
                                       team,
                                       plan.scratch,
                                       plan.sweeps[axis],
                                       scratch,
                                       group,
                                       axis,
                                       plan.scratch.weights_at + 2 * axis * plan.scratch.face_room};
        sweeper.take_fluxes(info.block, tile.lower);
        if (info.finer_faces != 0) use_finer_fluxes(sweeper, info, tile.lower);
        if (axis + 1 < dimensions) {
          for_each_rate(sweeper, info, tile,
                        [&](const Int3& /*cell*/, int count, int at, const Values& rate) {
                          group.for_each([&](int member) {
                            store(scratch, sum_at(member) + at, rate[member], count);
                          });
                        });
        } else {
          finish(sweeper, info, tile);
        }
      }
    }
  }

 private:
  KEEL_INLINE int sum_at(int member) const {
    return plan.scratch.sums_at + member * plan.scratch.sum_room;
  }

  template <class Team>
  KEEL_INLINE void use_finer_fluxes(const Sweeper<L, Team>& sweeper, const mesh::BlockInfo& info,
                                    const Int3& lower) const {
    const int axis = sweeper.axis;
    const Int3 size = plan.extent.size();
    const Int3 face = mesh::replaced(size, axis, 1);
    for (int side = 0; side < 2; ++side) {
      const int within = side * mesh::along(size, axis);
      const int edge = side * mesh::along(stage.in.block_size, axis);
      if (!info.has_finer(axis, side) || mesh::along(lower, axis) + within != edge) continue;
      sweeper.team.for_each(face[0] * face[1] * face[2], [&](int number) {
        const int row = number / face[0];
        const Int3 cell =
            mesh::replaced({number % face[0], row % face[1], row / face[1]}, axis, within);
        const mesh::Cursor finer =
            stage.level_fluxes.cursor(info.block, axis, side, mesh::shifted(lower, cell));
        sweeper.group.for_each([&](int member) {
          sweeper.scratch[sweeper.flux_at(member, cell)] = finer[sweeper.group.first + member];
        });
      });
    }
    sweeper.team.barrier();
  }

  /// Calls `visit(cell, count, offset in the sums, rate of change from the axes so far)`.
  template <class Team, class Visit>
  KEEL_INLINE void for_each_rate(const Sweeper<L, Team>& sweeper, const mesh::BlockInfo& info,
                                 const mesh::Tiling::Tile& tile, const Visit& visit) const {
    const View<double> scratch = sweeper.scratch;
    const double inverse_width = info.inverse_width[sweeper.axis];
    const Int3 size = plan.extent.size();
    mesh::for_each_owned_run(sweeper.team, tile, plan.extent, [&](const Int3& cell, int count) {
      const Int3 within = mesh::shifted(cell, {-tile.lower[0], -tile.lower[1], -tile.lower[2]});
      const int at = dot(within, {1, size[0], size[0] * size[1]});
      Values rate{};
      sweeper.group.for_each([&](int member) {
        const int face = sweeper.flux_at(member, within);
        rate[member] =
            (load(scratch, face) - load(scratch, face + sweeper.sweep.step)) * inverse_width;
        if (sweeper.axis > 0) rate[member] += load(scratch, sum_at(member) + at);
      });
      visit(cell, count, at, rate);
    });
  }

  template <class Team>
  KEEL_INLINE void finish(const Sweeper<L, Team>& sweeper, const mesh::BlockInfo& info,
                          const mesh::Tiling::Tile& tile) const {
    const Group<L>& group = sweeper.group;
    const int block = info.block;
    const mesh::Link own = mesh::Link::packed(block, 0, {.size = stage.in.block_size});
    const mesh::Slot in = stage.in.storage.blocks[block];
    const mesh::Slot base = stage.base[block];
    const mesh::Slot out = stage.out[block];
    const double dt = stage.clock().dt;
    FastestSignal fastest(info, stage.in.dimensions);

    for_each_rate(sweeper, info, tile, [&](const Int3& cell, int count, int /*at*/, Values rate) {
      const auto at = [&](int member) {
        return own.at(cell) + (group.first + member) * own.component_stride;
      };
      Values u{};
      group.for_each([&](int member) { u[member] = load(in, at(member), count); });
      if constexpr (HasSource<L>) {
        if (group.is_coupled) rate = Sum{}(rate, source(info, cell, u, dt));
      }
      if (const double weight = stage.weights.base; weight != 0) {
        group.for_each([&](int member) {
          u[member] = (1 - weight) * u[member] + weight * load(base, at(member), count);
        });
      }
      group.for_each([&](int member) { u[member] += stage.weights.rate * dt * rate[member]; });

      if (group.is_coupled) {
        if constexpr (HasFloors<L>) {
          if (stage.applies_floors) apply_floors(u, count);
        }
        report_unless(is_sound(law, u), count, stage.reporter, block, cell);
        if (stage.finds_step) fastest.add(law, u, count);
      } else {
        Real magnitude = 0;
        group.for_each([&](int member) { magnitude += abs(u[member]); });
        report_unless(is_finite(magnitude), count, stage.reporter, block, cell);
      }
      group.for_each([&](int member) { store(out, at(member), u[member], count); });
    });
    if (group.is_coupled && stage.finds_step) fastest.report(sweeper.team, stage.reporter);
  }

  KEEL_INLINE Values source(const mesh::BlockInfo& info, const Int3& cell, const Values& u,
                            double dt) const {
    const Array<Real, 3> position{
        info.centre(0, cell[0]) + lane_numbers<double>() / info.inverse_width[0],
        Real(info.centre(1, cell[1])), Real(info.centre(2, cell[2]))};
    return law.source(law.primitive(u), position, stage.clock().time + stage.weights.time * dt);
  }

  KEEL_INLINE void apply_floors(Values& u, int count) const {
    const Real mended = indicator(law.apply_floors(u), count);
    if (!any_of(mended > 0)) return;
    atomic_add(stage.reporter.clock[0].mended_cells, static_cast<Counter>(sum_of_lanes(mended)));
  }
};

/// Takes the fluxes on the faces of fine blocks that border coarser ones, and averages them.
template <class L>
struct AverageLevelFluxes {
  static constexpr int team_size = 128;

  L law;
  Stage stage;
  View<const mesh::LevelFace> faces;
  FacePlan plan;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const auto [item, number] = plan.tiles_per_face.divide(static_cast<int>(team.tile()));
    const mesh::LevelFace& face = faces[item];
    const int axis = face.axis;
    if (number >= plan.tilings[axis].per_item()) return;
    const Int3 corner = plan.tilings[axis].tile(number).lower;
    const Int3 lower =
        mesh::replaced(corner, axis, face.side * mesh::along(stage.in.block_size, axis));
    const View<double> scratch = team.template scratch<double>();
    const Sweep& sweep = plan.sweeps[axis];
    const int dimensions = stage.in.dimensions;
    const int first_step = dimensions > 1 ? sweep.face_stride[axis == 0 ? 1 : 0] : 0;
    const int second_step = dimensions > 2 ? sweep.face_stride[axis == 2 ? 1 : 2] : 0;

    for (auto group = Group<L>::coupled(); group.exists(); group = group.next(stage.scalars)) {
      const Sweeper<L, Team> sweeper{law,     stage, team, plan.scratch,           sweep,
                                     scratch, group, axis, plan.scratch.weights_at};
      sweeper.take_fluxes(face.block, lower);
      team.for_each(plan.coarse_extents[axis].volume(), [&](int coarse_number) {
        const Int3 within = plan.coarse_extents[axis].cell(coarse_number);
        const Int3 coarse = mesh::shifted(within, {corner[0] / 2, corner[1] / 2, corner[2] / 2});
        const mesh::Cursor to{stage.level_fluxes.buffer, face.to.at(coarse),
                              face.to.component_stride};
        group.for_each([&](int member) {
          const auto pair = [&](int at) { return scratch[at] + scratch[at + first_step]; };
          const int at = sweeper.flux_at(member, mesh::shifted(within, within));
          to[group.first + member] = 0.25 * (pair(at) + pair(at + second_step));
        });
      });
    }
  }
};

}  // namespace keel::amr
