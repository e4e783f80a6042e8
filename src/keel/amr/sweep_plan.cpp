#include "keel/amr/sweep_plan.hpp"

#include <algorithm>
#include <array>

#include <deque>
#include <optional>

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
  const Int3 size = sweep.padded.size();
  sweep.in_scratch_order = mesh::Extent(axis == 1 ? Int3{size[0], size[2], size[1]} : size);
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
  const int width = device().is_gpu ? interleaved_width(needs.group_width) : needs.group_width;
  ScratchLayout layout{.sum_room = room(cells)};
  for (int d = 0; d < needs.dimensions; ++d) {
    layout.cell_room = std::max(layout.cell_room, room(sweeps[d].padded.volume()));
    layout.face_room = std::max(layout.face_room, room(sweeps[d].face_values));
  }
  layout.lower_at = width * layout.cell_room;
  layout.upper_at = layout.lower_at + width * layout.face_room;
  layout.sums_at = layout.upper_at + width * layout.face_room;
  layout.weights_at = layout.sums_at + width * layout.sum_room;
  layout.weights_per_axis = needs.scalar_weights * layout.face_room;
  layout.densities_at = layout.weights_at + axes_at_once * layout.weights_per_axis;
  layout.marks_at =
      layout.densities_at + (needs.scalar_weights == 1 && device().is_gpu ? layout.cell_room : 0);
  layout.zones_at =
      round_up(layout.marks_at + (needs.has_marks ? layout.cell_room + layout.face_room : 0), 2);
  layout.end = layout.zones_at + zone_room;
  return layout;
}

/// On a GPU two teams should fit in a unit, so that one computes while the other loads.
bool fits(const ScratchLayout& layout) {
  constexpr Index reserved_bytes = 1024;
  const Index budget = device().scratch_bytes / (device().is_gpu ? 2 : 1) - reserved_bytes;
  return layout.end * bytes_of<double> <= budget;
}

Error too_many_components() {
  return {Status::cannot_run, "the law has too many coupled components for this device",
          "Couple fewer components, or use --device cpu."};
}

VolumePlan volume_plan(const SweepNeeds& needs, const Int3& largest) {
  VolumePlan plan{
      .tiling = mesh::Tiling({.size = needs.block_size}, largest, {pack_size<double>(), 1, 1})};
  plan.extent = mesh::Extent(plan.tiling.size());
  for (int d = 0; d < needs.dimensions; ++d)
    plan.sweeps[d] = sweep_of(plan.tiling.size(), d, needs.depth);
  plan.scratch = layout_of(plan.sweeps, plan.extent.volume(), needs.dimensions, needs);
  return plan;
}

/// Roughly the instructions that a block takes. Rows are loaded in whole packs or cache sectors,
/// and a phase takes as long for a few values as for one per thread.
double cost_of(const VolumePlan& plan, int dimensions) {
  const int row_granule = device().is_gpu ? 4 : pack_size<double>();
  const int least_phase = device().is_gpu ? 160 : 16;
  double cost = 0;
  for (int d = 0; d < dimensions; ++d) {
    const Int3 padded = plan.sweeps[d].padded.size();
    cost += (round_up(padded[0], row_granule) + row_granule / 2.0) * padded[1] * padded[2] +
            3.0 * (plan.sweeps[d].face_values + least_phase);
  }
  return cost * plan.tiling.per_item();
}

VolumePlan cheapest_plan(const SweepNeeds& needs) {
  constexpr std::array sizes{2,  3,  4,  5,  6,  7,   8,   10,  12,  16,
                             20, 24, 32, 48, 64, 128, 256, 512, 1024};
  constexpr Index most_cells = 4096;
  const int count = std::ssize(sizes);
  std::optional<VolumePlan> cheapest;
  mesh::for_each_cell(
      {.size = {count, needs.dimensions > 1 ? count : 1, needs.dimensions > 2 ? count : 1}},
      [&](const Int3& choice) {
        const Int3 largest{sizes[choice[0]], sizes[choice[1]], sizes[choice[2]]};
        if (mesh::volume_of(largest) > most_cells) return;
        const VolumePlan plan = volume_plan(needs, largest);
        if (fits(plan.scratch) &&
            (!cheapest || cost_of(plan, needs.dimensions) < cost_of(*cheapest, needs.dimensions))) {
          cheapest = plan;
        }
      });
  if (!cheapest) throw too_many_components();
  return *cheapest;
}

}  // namespace

const VolumePlan& VolumePlan::best(const SweepNeeds& needs) {
  struct Known {
    SweepNeeds needs;
    bool on_gpu;
    VolumePlan plan;
  };
  static std::deque<Known> known;
  for (const Known& entry : known) {
    if (entry.needs == needs && entry.on_gpu == device().is_gpu) return entry.plan;
  }
  return known.emplace_back(Known{needs, device().is_gpu, cheapest_plan(needs)}).plan;
}

FacePlan::FacePlan(const SweepNeeds& needs) {
  // A tile is `across` cells long on the first axis in the face, and 8 or fewer on the second.
  for (int across = needs.dimensions == 3 ? 16 : 128; across >= 2; across /= 2) {
    int most_tiles = 1;
    for (int d = 0; d < needs.dimensions; ++d) {
      const int second = std::min(across, 8);
      const Int3 largest{across, d == 2 ? second : across, second};
      tilings[d] =
          mesh::Tiling({.size = mesh::replaced(needs.block_size, d, 1)}, largest, {2, 2, 2});
      coarse_extents[d] = mesh::Extent(mesh::halved(tilings[d].size()));
      sweeps[d] = sweep_of(mesh::replaced(tilings[d].size(), d, 0), d, needs.depth);
      most_tiles = std::max(most_tiles, tilings[d].per_item());
    }
    tiles_per_face = Divisor(most_tiles);
    scratch = layout_of(sweeps, 0, 1, needs);
    if (fits(scratch)) return;
  }
  throw too_many_components();
}

}  // namespace keel::amr
