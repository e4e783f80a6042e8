#include "keel/amr/upwind.hpp"

#include "keel/amr/inspection.hpp"
#include "keel/mesh/tiling.hpp"
#include "keel/runtime/kernel.hpp"

namespace keel::amr {

/// Each call takes a run of cells, and follows it a few places downwind along the slowest axis.
/// That shares the address arithmetic, and keeps enough loads in flight to fill the memory bus.
template <int dimensions>
struct Upwind {
  using Real = Pack<double>;
  static constexpr int length = dimensions == 1 ? 1 : 4;
  static constexpr int slowest = dimensions - 1;
  static constexpr int threads_per_unit = 768;

  Stage stage;
  View<const mesh::BlockInfo> blocks;
  Real3 speed;
  Int3 downwind;  ///< 1 or -1.
  Divisor columns_per_block;
  mesh::Extent columns;
  bool bypasses_cache;

  /// A column's own values, or those beside it.
  struct Track {
    mesh::Cursor cursor;
    int step;

    KEEL_INLINE Index at(int component, int place) const {
      return cursor.at(component) + place * step;
    }
  };

  KEEL_INLINE Track track(const mesh::Link& link, const mesh::Cursor& cursor) const {
    return {cursor, downwind[slowest] * (dimensions == 3 ? link.z_stride : link.y_stride)};
  }

  /// The rate of change that the fluxes from finer blocks add to those that a run has taken itself.
  KEEL_INLINE Real correction(const mesh::BlockInfo& info, const Int3& cell, int count,
                              int component) const {
    Real rate = 0;
    for (int face = 0; face < 2 * dimensions; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      const int edge = side * (stage.in.block_size[axis] - 1);
      const int distance = edge - mesh::along(cell, axis);
      if (!info.has_finer(axis, side) || distance < 0 || distance >= (axis == 0 ? count : 1))
        continue;
      const auto on_face = [&](const mesh::Cursor& from) {
        if (axis > 0) return load(from.values, from.at(component), count);
        return select(lane_numbers<double>() == distance, Real(from[component]), 0);
      };
      const int inward = 1 - 2 * side;
      const Int3 donor =
          mesh::replaced(cell, axis, inward == downwind[axis] ? edge - inward : edge);
      const Real taken = downwind[axis] * speed[axis] * on_face(stage.in.cursor(info.block, donor));
      const Real given = on_face(stage.level_fluxes.cursor(info.block, axis, side, cell));
      rate += inward * info.inverse_width[axis] * (given - taken);
    }
    return rate;
  }

  KEEL_HD void operator()(Index number) const {
    if (stage.clock().skips(stage.reporter.stage)) return;
    const auto [item, column] = columns_per_block.divide(static_cast<int>(number));
    const mesh::BlockInfo& info = blocks[item];
    const Int3& size = stage.in.block_size;
    Int3 start = columns.cell(column);
    start[0] *= lanes<double>;
    start[slowest] *= length;
    const int count = min(lanes<double>, size[0] - start[0]);
    const int places = min(length, size[slowest] - start[slowest]);
    if (downwind[slowest] < 0) start[slowest] += places - 1;

    const int block = info.block;
    const mesh::Link link = mesh::Link::packed(block, 0, {.size = size});
    const Track own = track(link, stage.in.storage.cursor(link, start));
    Array<Track, dimensions> upwind;
    KEEL_UNROLL
    for (int d = 0; d < dimensions; ++d) {
      const int next = start[d] - downwind[d] + (d == 0 && downwind[0] < 0 ? count - 1 : 0);
      const Int3 cell = mesh::replaced(start, d, next);
      upwind[d] = {{own.cursor.values, link.at(cell), link.component_stride}, own.step};
      if (next >= 0 && next < size[d]) continue;
      const mesh::Link outside = stage.in.link(block, mesh::replaced({}, d, -downwind[d]));
      upwind[d] = track(outside, stage.in.storage.cursor(outside, cell));
    }
    const mesh::Slot base = stage.base[block];
    const mesh::Slot out = stage.out[block];
    const double dt = stage.weights.rate * stage.clock().dt;
    bool has_finer = false;
    KEEL_UNROLL
    for (int d = 0; d < dimensions; ++d) {
      const int reach = d == slowest && d > 0 ? length : d == 0 ? count : 1;
      has_finer |= info.has_finer(d, 0) && start[d] < reach;
      has_finer |= info.has_finer(d, 1) && start[d] + reach >= size[d];
    }
    Real3 courant{};
    KEEL_UNROLL
    for (int d = 0; d < dimensions; ++d) courant[d] = dt * speed[d] * info.inverse_width[d];

    for (int c = 0; c < stage.scalars; ++c) {
      Array<Real, length> result;
      Real behind = dimensions > 1
                        ? load(upwind[slowest].cursor.values, upwind[slowest].at(c, 0), count)
                        : Real(0);
      KEEL_UNROLL
      for (int n = 0; n < length; ++n) {
        // A short column repeats its last cell, so that no branch stands between the loads.
        const int place = min(n, places - 1);
        const Index at = own.at(c, place);
        const Real q = load(own.cursor.values, at, count);
        Array<Real, 3> before{load_shifted(own.cursor.values, at, count, -downwind[0],
                                           upwind[0].cursor.values[upwind[0].at(c, place)])};
        if constexpr (dimensions == 3)
          before[1] = load(upwind[1].cursor.values, upwind[1].at(c, place), count);
        if constexpr (dimensions > 1) before[slowest] = behind;
        behind = q;
        Real change = 0;
        KEEL_UNROLL
        for (int d = 0; d < dimensions; ++d) change += courant[d] * (before[d] - q);
        result[n] = (1 - stage.weights.base) * q + change;
      }
      if (stage.weights.base != 0) {
        KEEL_UNROLL
        for (int n = 0; n < length; ++n) {
          result[n] += stage.weights.base * load(base, own.at(c, min(n, places - 1)), count);
        }
      }
      KEEL_UNROLL
      for (int n = 0; n < length; ++n) {
        if (n >= places) continue;
        const Int3 cell = mesh::replaced(start, slowest, start[slowest] + n * downwind[slowest]);
        if (has_finer) result[n] += dt * correction(info, cell, count, c);
        report_unless(is_finite(result[n]), count, stage.reporter, block, cell);
        if (bypasses_cache) {
          stream(out, own.at(c, n), result[n], count);
        } else {
          store(out, own.at(c, n), result[n], count);
        }
      }
    }
  }
};

template <int dimensions>
void launch_upwind(const Stage& stage, View<const mesh::BlockInfo> blocks, const Real3& velocity) {
  Upwind<dimensions> kernel{.stage = stage};
  for (int d = 0; d < 3; ++d) {
    kernel.speed[d] = std::abs(velocity[d]);
    kernel.downwind[d] = velocity[d] < 0 ? -1 : 1;
  }
  Int3 columns = stage.in.block_size;
  columns[0] = ceil_div(columns[0], pack_size<double>());
  columns[dimensions - 1] = ceil_div(columns[dimensions - 1], Upwind<dimensions>::length);
  kernel.columns = mesh::Extent(columns);
  const int per_block = kernel.columns.volume();
  kernel.columns_per_block = Divisor(per_block);

  const Index block_bytes = mesh::volume_of(stage.in.block_size) * stage.scalars * bytes_of<double>;
  constexpr Index cache_bytes = Index{16} << 20;
  kernel.bypasses_cache =
      blocks.size() * block_bytes > cache_bytes && stage.out.data() != stage.base.data();

  // The kernel divides its index, which is quick below 2^31.
  const Index blocks_per_launch = ((Index{1} << 31) - 1) / per_block;
  for (Index first = 0; first < blocks.size(); first += blocks_per_launch) {
    kernel.blocks = blocks.sub(first, min(blocks_per_launch, blocks.size() - first));
    for_each({.count = kernel.blocks.size() * per_block,
              .bytes = (stage.weights.base != 0 ? 3 : 2) * kernel.blocks.size() * block_bytes},
             kernel);
  }
}

KEEL_LAUNCHES void advect_upwind(const Stage& stage, View<const mesh::BlockInfo> blocks,
                                 const Real3& velocity) {
  if (stage.in.dimensions == 1) launch_upwind<1>(stage, blocks, velocity);
  if (stage.in.dimensions == 2) launch_upwind<2>(stage, blocks, velocity);
  if (stage.in.dimensions == 3) launch_upwind<3>(stage, blocks, velocity);
}

}  // namespace keel::amr
