#include "keel/amr/sweep_plan.hpp"

#include <algorithm>
#include <cstdlib>

#include "keel/runtime/device.hpp"
#include "keel/runtime/error.hpp"

namespace keel::amr {
namespace {

Sweep sweep_of(const Int3& tile, int axis, int depth) {
  const auto strides = [&](int row) -> Int3 {
    if (axis == 0) return {1, row, row * tile[1]};
    if (axis == 1) return {1, tile[0] * tile[2], tile[0]};
    return {1, tile[0], tile[0] * tile[1]};
  };
  Sweep sweep{.padded = mesh::Extent(mesh::replaced(tile, axis, tile[axis] + 2 * depth))};
  sweep.cell_stride = strides(tile[0] + 2 * depth);
  sweep.step = sweep.cell_stride[axis];
  // Packs must run straight through the ends of the rows; single threads can skip them.
  const bool skips = axis == 0 && device().is_gpu;
  const int row = tile[0] + (skips ? 2 : 2 * depth);
  sweep.face_stride = strides(row);
  sweep.face_row = Divisor(row);
  sweep.skipped_per_row = skips ? 2 * depth - 2 : 0;
  sweep.face_values =
      skips ? row * tile[1] * tile[2] : sweep.padded.volume() - (2 * depth - 2) * sweep.step;
  return sweep;
}

ScratchLayout layout_of(const Array<Sweep, 3>& sweeps, int cells, int axes_at_once,
                        const SweepNeeds& needs) {
  // The last pack of an array runs past its end.
  const int lanes = pack_size<double>();
  const auto room = [&](int values) { return round_up(values + lanes - 1, lanes); };
  ScratchLayout layout{.sum_room = room(cells)};
  for (int d = 0; d < needs.dimensions; ++d) {
    layout.cell_room = std::max(layout.cell_room, room(sweeps[d].padded.volume()));
    layout.face_room = std::max(layout.face_room, room(sweeps[d].face_values));
  }
  layout.lower_at = needs.group * layout.cell_room;
  layout.upper_at = layout.lower_at + needs.group * layout.face_room;
  layout.sums_at = layout.upper_at + needs.group * layout.face_room;
  layout.weights_at = layout.sums_at + needs.group * layout.sum_room;
  layout.marks_at =
      layout.weights_at + (needs.has_scalars ? 2 * axes_at_once * layout.face_room : 0);
  layout.end = layout.marks_at + (needs.has_marks ? layout.cell_room + layout.face_room : 0);
  return layout;
}

/// On a GPU two teams should fit in a unit, so that one computes while the other loads.
bool fits(const ScratchLayout& layout) {
  constexpr Index reserved_bytes = 1024;
  const Index budget = device().scratch_bytes / (device().is_gpu ? 2 : 1) - reserved_bytes;
  return layout.end * bytes_of<double> <= budget;
}

void halve_longest(Int3& size) {
  const int axis = size[2] >= size[1] && 2 * size[2] > size[0] ? 2 : 2 * size[1] > size[0] ? 1 : 0;
  if (size[axis] <= 2) {
    throw Error(Status::cannot_run, "the law has too many coupled components for this device",
                "Couple fewer components, or use --device cpu.");
  }
  size[axis] /= 2;
}

}  // namespace

VolumePlan::VolumePlan(const Int3& block_size, const SweepNeeds& needs) {
  constexpr Array<Int3, 3> on_gpu{{{512, 1, 1}, {32, 16, 1}, {8, 8, 8}}};
  constexpr Array<Int3, 3> on_cpu{{{1024, 1, 1}, {64, 16, 1}, {32, 8, 8}}};
  Int3 start = (device().is_gpu ? on_gpu : on_cpu)[needs.dimensions - 1];
  if (const char* t = std::getenv("TILE"))
    std::sscanf(t, "%d,%d,%d", &start[0], &start[1], &start[2]);  // TUNE
  for (Int3 largest = start;; halve_longest(largest)) {
    tiling = mesh::Tiling({.size = block_size}, largest, {pack_size<double>(), 1, 1});
    extent = mesh::Extent(tiling.size());
    for (int d = 0; d < needs.dimensions; ++d) sweeps[d] = sweep_of(tiling.size(), d, needs.depth);
    scratch = layout_of(sweeps, extent.volume(), needs.dimensions, needs);
    if (fits(scratch)) return;
  }
}

FacePlan::FacePlan(const Int3& block_size, const SweepNeeds& needs) {
  constexpr Array<Int3, 3> widest{{{1, 1, 1}, {128, 128, 1}, {16, 16, 8}}};
  for (Int3 largest = widest[needs.dimensions - 1];; halve_longest(largest)) {
    int most_tiles = 1;
    for (int d = 0; d < needs.dimensions; ++d) {
      const Int3 across = d == 2 ? Int3{largest[0], largest[2], 1} : largest;
      tilings[d] = mesh::Tiling({.size = mesh::replaced(block_size, d, 1)}, across, {2, 2, 2});
      const Int3& size = tilings[d].size();
      coarse_extents[d] =
          mesh::Extent({ceil_div(size[0], 2), ceil_div(size[1], 2), ceil_div(size[2], 2)});
      sweeps[d] = sweep_of(mesh::replaced(size, d, 0), d, needs.depth);
      most_tiles = std::max(most_tiles, tilings[d].per_item());
    }
    tiles_per_face = Divisor(most_tiles);
    scratch = layout_of(sweeps, 0, 1, needs);
    if (fits(scratch)) return;
  }
}

}  // namespace keel::amr
