#pragma once

#include "keel/amr/inspection.hpp"
#include "keel/amr/sweeper.hpp"

namespace keel::amr {

/// One whole stage of a tile in one pass: fluxes, update, floors, soundness and the next step size.
template <class L>
struct Update {
  using Real = Pack<double>;
  using Values = Array<Real, group_width(L::size)>;
  using Tile = mesh::Tiling::Tile;
  static constexpr int team_size = 320;
  static constexpr int threads_per_unit = 2 * team_size;

  L law;
  Stage stage;
  View<const mesh::BlockInfo> blocks;
  VolumePlan plan;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    if (stage.clock().skips(stage.reporter.stage)) return;
    const Tile tile = plan.tiling.tile(team.tile());
    const mesh::BlockInfo& info = blocks[tile.item];
    const View<double> scratch = team.template scratch<double>();
    look_up_zones(team, stage.in, info.block, plan.scratch);

    const auto sweeper_of = [&]<class Members>(const Members& group, int axis) {
      const int weights_at = plan.scratch.weights_at + axis * plan.scratch.weights_per_axis;
      return Sweeper<L, Team, Members>{law,     stage, team, plan.scratch, plan.sweeps[axis],
                                       scratch, group, axis, weights_at};
    };

    sweeper_of(Group<L, true>{}, 0).request_cells(tile.lower);
    for_each_group<L>(stage.scalars, [&](const auto& group) {
      KEEL_NO_UNROLL
      for (int axis = 0; axis < stage.in.dimensions; ++axis) {
        const auto sweeper = sweeper_of(group, axis);
        sweeper.take_fluxes(info.block, tile.lower, [&] {
          if (axis + 1 < stage.in.dimensions)
            return sweeper_of(group, axis + 1).request_cells(tile.lower);
          const auto next = group.next(stage.scalars);
          if (CarriesScalars<L> && next.count() > 0) sweeper_of(next, 0).request_cells(tile.lower);
        });
        if (info.finer_faces != 0) use_finer_fluxes(sweeper, info, tile.lower);
        if (axis + 1 < stage.in.dimensions) {
          accumulate(sweeper, info, tile);
        } else {
          finish(sweeper, info, tile);
        }
      }
    });
  }

 private:
  KEEL_INLINE GroupArray<Values::size()> sums(View<double> scratch) const {
    return {scratch, plan.scratch.sums_at, plan.scratch.sum_room};
  }

  template <class Sweep>
  KEEL_INLINE void use_finer_fluxes(const Sweep& sweeper, const mesh::BlockInfo& info,
                                    const Int3& corner) const {
    const int axis = sweeper.axis;
    const Int3 size = plan.extent.size();
    const Int3 face = mesh::replaced(size, axis, 1);
    KEEL_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int within = side * mesh::along(size, axis);
      const int edge = side * mesh::along(stage.in.block_size, axis);
      if (!info.has_finer(axis, side) || mesh::along(corner, axis) + within != edge) continue;
      sweeper.team.for_each(face[0] * face[1] * face[2], [&](int number) {
        const int row = number / face[0];
        const Int3 cell =
            mesh::replaced({number % face[0], row % face[1], row / face[1]}, axis, within);
        const mesh::Cursor finer =
            stage.level_fluxes.cursor(info.block, axis, side, mesh::shifted(corner, cell));
        sweeper.group.for_each([&](int place) {
          sweeper.scratch[sweeper.fluxes().at(place, sweeper.face_of(cell))] =
              finer[sweeper.group.first + sweeper.group.turned(place, axis)];
        });
      });
    }
    sweeper.team.barrier();
  }

  /// Calls `visit(cell, count, index in the sums, rate of change from the axes so far)`.
  template <class Sweep, class Visit>
  KEEL_INLINE void for_each_rate(const Sweep& sweeper, const mesh::BlockInfo& info,
                                 const Tile& tile, const Visit& visit) const {
    const double inverse_width = info.inverse_width[sweeper.axis];
    const Int3 size = plan.extent.size();
    mesh::for_each_owned_run(sweeper.team, tile, plan.extent, [&](const Int3& cell, int count) {
      const Int3 within = mesh::shifted(cell, mesh::negated(tile.lower));
      const int at = offset_in(within, {1, size[0], size[0] * size[1]});
      const int face = sweeper.face_of(within);
      Values rate{};
      if (sweeper.axis > 0) {
        sweeper.group.for_each(
            [&](int member) { rate[member] = sums(sweeper.scratch).get(member, at); });
      }
      sweeper.group.for_each([&](int member) {
        const int place = sweeper.group.turned(member, sweeper.axis);
        rate[member] += inverse_width * (sweeper.fluxes().get(place, face) -
                                         sweeper.fluxes().get(place, face + sweeper.sweep.step));
      });
      visit(cell, count, at, rate);
    });
  }

  template <class Sweep>
  KEEL_INLINE void accumulate(const Sweep& sweeper, const mesh::BlockInfo& info,
                              const Tile& tile) const {
    for_each_rate(
        sweeper, info, tile, [&](const Int3& /*cell*/, int count, int at, const Values& rate) {
          sweeper.group.for_each(
              [&](int member) { sums(sweeper.scratch).set(member, at, rate[member], count); });
        });
  }

  template <class Sweep>
  KEEL_INLINE void finish(const Sweep& sweeper, const mesh::BlockInfo& info,
                          const Tile& tile) const {
    const auto& group = sweeper.group;
    constexpr bool is_coupled = decltype(sweeper.group)::is_coupled;
    const int block = info.block;
    const mesh::Link own = mesh::Link::packed(block, 0, {.size = stage.in.block_size});
    const mesh::Slot in = zones_in(sweeper.scratch, plan.scratch)[1].values;
    const mesh::Slot base = stage.base[block];
    const mesh::Slot out = stage.out[block];
    const double dt = stage.clock().dt;
    FastestSignal fastest(info, stage.in.dimensions);

    for_each_rate(sweeper, info, tile, [&](const Int3& cell, int count, int /*at*/, Values rate) {
      const auto at = [&](int member) {
        return own.at(cell) + (group.first + member) * own.component_stride;
      };
      Values u{};
      Values start{};
      group.for_each([&](int member) { u[member] = load(in, at(member), count); });
      if (stage.weights.base != 0) {
        group.for_each([&](int member) { start[member] = load(base, at(member), count); });
      }
      if constexpr (is_coupled && HasSource<L>) rate = Sum{}(rate, source(info, cell, u, dt));
      group.for_each([&](int member) {
        u[member] = (1 - stage.weights.base) * u[member] + stage.weights.base * start[member] +
                    stage.weights.rate * dt * rate[member];
      });

      if constexpr (is_coupled) {
        if constexpr (HasFloors<L>) {
          if (stage.floors != Floors::none) apply_floors(u, count);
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
    if (is_coupled && stage.finds_step) fastest.report(sweeper.team, stage.reporter);
  }

  KEEL_INLINE Values source(const mesh::BlockInfo& info, const Int3& cell, const Values& u,
                            double dt) const {
    const Array<Real, 3> position{
        info.centre(0, cell[0]) + lane_numbers<double>() / info.inverse_width[0],
        Real(info.centre(1, cell[1])), Real(info.centre(2, cell[2]))};
    return law.source(law.primitive(u), position, stage.clock().time + stage.weights.time * dt);
  }

  KEEL_INLINE void apply_floors(Values& u, int count) const {
    Values floored = u;
    const Real mended = indicator(law.apply_floors(floored), count);
    if (!any_of(mended > 0)) return;
    if (stage.floors == Floors::noted) {
      atomic_max(stage.reporter.clock[0].findings.needs_floors, Counter{1});
      return;
    }
    u = floored;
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
    const View<double> scratch = team.template scratch<double>();
    look_up_zones(team, stage.in, face.block, plan.scratch);
    const Sweep& sweep = plan.sweeps[axis];
    const int first_step = stage.in.dimensions > 1 ? sweep.face_stride[axis == 0 ? 1 : 0] : 0;
    const int second_step = stage.in.dimensions > 2 ? sweep.face_stride[axis == 2 ? 1 : 2] : 0;

    for_each_group<L>(stage.scalars, [&](const auto& group) {
      const Sweeper<L, Team, std::decay_t<decltype(group)>> sweeper{
          law, stage, team, plan.scratch, sweep, scratch, group, axis, plan.scratch.weights_at};
      const Int3 start =
          mesh::replaced(corner, axis, face.side * mesh::along(stage.in.block_size, axis));
      sweeper.request_cells(start);
      sweeper.take_fluxes(face.block, start, [] {});
      team.for_each(plan.coarse_extents[axis].volume(), [&](int coarse_number) {
        const Int3 within = plan.coarse_extents[axis].cell(coarse_number);
        const Int3 coarse = mesh::shifted(within, mesh::halved(corner));
        const mesh::Cursor to{stage.level_fluxes.buffer, face.to.at(coarse),
                              face.to.component_stride};
        const int first = sweeper.face_of(mesh::doubled(within));
        group.for_each([&](int place) {
          const auto flux = [&](int at) { return scratch[sweeper.fluxes().at(place, at)]; };
          const auto pair = [&](int at) { return flux(at) + flux(at + first_step); };
          to[group.first + group.turned(place, axis)] =
              0.25 * (pair(first) + pair(first + second_step));
        });
      });
    });
  }
};

}  // namespace keel::amr
