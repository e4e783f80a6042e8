// Kernels that look over a state which no stage produced, or one that a stage got wrong.
#pragma once

#include "keel/amr/inspection.hpp"
#include "keel/amr/law_kernels.hpp"
#include "keel/mesh/flat_shape.hpp"
#include "keel/mesh/gather.hpp"

namespace keel::amr {

template <class L>
KEEL_INLINE Array<Pack<double>, L::size> coupled_state(const mesh::Cursor& cell, int count) {
  Array<Pack<double>, L::size> u{};
  KEEL_UNROLL
  for (int c = 0; c < L::size; ++c) u[c] = load(cell.values, cell.at(c), count);
  return u;
}

template <class L>
struct SurveyCells {
  static constexpr int team_size = 256;
  L law;
  Survey survey;
  mesh::Tiling tiling;
  mesh::Extent extent;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const mesh::Tiling::Tile tile = tiling.tile(team.tile());
    const mesh::BlockInfo& info = survey.blocks[tile.item];
    const mesh::Link own = survey.field.link(info.block, {});
    FastestSignal fastest(info, survey.field.dimensions);
    mesh::for_each_owned_run(team, tile, extent, [&](const Int3& cell, int count) {
      const mesh::Cursor stored = survey.field.storage.cursor(own, cell);
      const auto u = coupled_state<L>(stored, count);
      auto is_fine = is_sound(law, u);
      for (int c = L::size; c < L::size + survey.scalars; ++c) {
        is_fine = is_fine && is_finite(load(stored.values, stored.at(c), count));
      }
      if (survey.marks.empty()) {
        report_unless(is_fine, count, survey.reporter, info.block, cell);
        fastest.add(law, u, count);
      } else {
        mark(survey.marks[info.block], own.at(cell), indicator(!is_fine, count), count);
      }
    });
    fastest.report(team, survey.reporter);
  }

 private:
  KEEL_INLINE void mark(const mesh::Slot& marks, Index at, const Pack<double>& failed,
                        int count) const {
    const Pack<double> earlier = survey.keeps_marks ? load(marks, at, count) : Pack<double>(0);
    store(marks, at, max(earlier, failed), count);
    if (!any_of(failed > earlier)) return;
    atomic_add(survey.reporter.clock[0].mended_cells,
               static_cast<Counter>(sum_of_lanes(indicator(failed > earlier, count))));
  }
};

/// Slopes that are limited one component at a time can make a child unphysical. Such a family takes
/// its parent's value, which conserves.
template <class L>
struct FlattenUnsoundFamilies {
  static constexpr int team_size = 256;
  L law;
  Survey survey;
  View<const int> children;
  mesh::Extent families;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const mesh::Link own = survey.field.link(children[team.tile()], {});
    const int family_size = 1 << survey.field.dimensions;
    team.for_each(families.volume(), [&](int number) {
      const Int3 parent = families.cell(number);
      const auto child = [&](int n) {
        return survey.field.storage.cursor(
            own, mesh::shifted(mesh::doubled(parent), mesh::corner_of(n)));
      };
      bool is_fine = true;
      for (int n = 0; n < family_size; ++n) {
        ScalarState<L> u{};
        KEEL_UNROLL
        for (int c = 0; c < L::size; ++c) u[c] = child(n)[c];
        is_fine = is_fine && is_sound(law, u);
      }
      if (is_fine) return;
      for (int c = 0; c < L::size + survey.scalars; ++c) {
        // Opposite children differ from their parent by opposite amounts.
        const double mean = 0.5 * (child(0)[c] + child(family_size - 1)[c]);
        for (int n = 0; n < family_size; ++n) child(n)[c] = mean;
      }
      atomic_add(survey.reporter.clock[0].mended_cells, family_size);
    });
  }
};

}  // namespace keel::amr
