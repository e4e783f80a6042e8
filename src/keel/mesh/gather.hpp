// How a team walks over cells. Only kernel sources include this.
// A run is up to one pack of cells that follow each other along x: one cell on a GPU.
#pragma once

#include "keel/mesh/links.hpp"
#include "keel/mesh/tiling.hpp"
#include "keel/runtime/pack.hpp"

namespace keel::mesh {

template <class Visit>
KEEL_INLINE void for_each_run_in_order(const Box& box, const Visit& visit) {
  for (int k = 0; k < box.size[2]; ++k) {
    for (int j = 0; j < box.size[1]; ++j) {
      for (int i = 0; i < box.size[0]; i += lanes<double>) {
        visit(shifted(box.lower, {i, j, k}), min(lanes<double>, box.size[0] - i));
      }
    }
  }
}

/// Shares out `visit(cell, count)` over the cells of a tile that it owns.
template <class Team, class Visit>
KEEL_INLINE void for_each_owned_run(const Team& team, const Tiling::Tile& tile,
                                    const Extent& extent, const Visit& visit) {
  if constexpr (lanes<double> == 1) {
    team.for_each(extent.volume(), [&](int number) {
      const Int3 cell = shifted(tile.lower, extent.cell(number));
      const Int3& first = tile.first_owned;
      if (cell[0] >= first[0] && cell[1] >= first[1] && cell[2] >= first[2]) visit(cell, 1);
    });
  } else {
    Box owned{tile.first_owned, extent.size()};
    for (int d = 0; d < 3; ++d) owned.size[d] -= tile.first_owned[d] - tile.lower[d];
    for_each_run_in_order(owned, visit);
  }
}

/// Shares out `visit(cell, cursor, count)` over a box in and around a block, whatever lies there: a
/// neighbour on any level or rank, or a wall. `zone_of(offset)` gives each Zone. Edges and corners
/// that the halo lacks are skipped.
template <class Team, class ZoneOf, class Visit>
KEEL_INLINE void gather(const Team& team, const Int3& block_size, const ZoneOf& zone_of,
                        const Int3& lower, const Extent& extent, const Visit& visit) {
  if constexpr (lanes<double> == 1) {
    team.for_each(extent.volume(), [&](int number) {
      const Int3 cell = shifted(lower, extent.cell(number));
      const Zone zone = zone_of(offset_of(cell, block_size));
      if (zone.link.exists()) visit(cell, zone.cursor(cell), 1);
    });
  } else {
    const Int3 size = extent.size();
    const Int3 first = offset_of(lower, block_size);
    const Int3 last = offset_of(shifted(shifted(lower, size), {-1, -1, -1}), block_size);
    for_each_cell(
        {first, shifted(shifted(last, negated(first)), {1, 1, 1})}, [&](const Int3& offset) {
          const Zone zone = zone_of(offset);
          if (!zone.link.exists()) return;
          Box part{};
          for (int d = 0; d < 3; ++d) {
            const int start = offset[d] * block_size[d];
            part.lower[d] = max(lower[d], start);
            part.size[d] = min(lower[d] + size[d], start + block_size[d]) - part.lower[d];
          }
          for_each_run_in_order(
              part, [&](const Int3& cell, int count) { visit(cell, zone.cursor(cell), count); });
        });
  }
}

/// The same, looking each zone up in the halo's table.
template <class Team, class Visit>
KEEL_INLINE void gather(const Team& team, const HaloView& field, int block, const Int3& lower,
                        const Extent& extent, const Visit& visit) {
  const auto in_table = [&](const Int3& offset) {
    return field.storage.zone(field.link(block, offset));
  };
  gather(team, field.block_size, in_table, lower, extent, visit);
}

}  // namespace keel::mesh
