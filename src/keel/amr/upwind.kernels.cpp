#include "keel/amr/upwind.hpp"

#include "keel/amr/inspection.hpp"
#include "keel/mesh/gather.hpp"
#include "keel/runtime/cache_hints.hpp"
#include "keel/runtime/kernel.hpp"

namespace keel::amr {

template <int dimensions>
struct Upwind {
  using Real = Pack<double>;
  static constexpr int slowest = dimensions - 1;
  static constexpr int column_length = dimensions == 1 ? 1 : 4;
  static constexpr int threads_per_unit = 768;
  static constexpr int values_ahead = 1024;  ///< A CPU's own prefetcher stops at each page.

  Stage stage;
  View<const mesh::BlockInfo> blocks;
  Real3 speed;
  Int3 downwind;  ///< 1 or -1.
  Int3 part_size;
  mesh::Extent parts;
  Divisor parts_per_block;
  bool bypasses_cache;

  KEEL_HD void operator()(Index number) const {
    if (stage.clock().skips(stage.reporter.stage)) return;
    const auto [item, part] = parts_per_block.divide(static_cast<int>(number));
    mesh::Box box{parts.cell(part)};
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      box.lower[d] *= part_size[d];
      box.size[d] = min(part_size[d], stage.in.block_size[d] - box.lower[d]);
    }
    if constexpr (lanes<double> == 1) {
      walk_column(block_of(blocks[item]), box.lower, box.size[slowest]);
    } else {
      walk_rows(block_of(blocks[item]), box);
    }
  }

 private:
  struct Block {
    const mesh::BlockInfo& info;
    mesh::Zone own;
    mesh::Slot base;
    mesh::Slot out;
    double dt;
    Real3 courant;
    double base_weight;
    bool has_base;
  };

  /// Cells or rows at equal steps.
  struct Track {
    mesh::Cursor cursor;
    int step;

    KEEL_INLINE Index at(int c, int place) const { return cursor.at(c) + place * step; }
    KEEL_INLINE Real get(int c, int place) const { return load(cursor.values, at(c, place)); }
  };

  KEEL_INLINE Block block_of(const mesh::BlockInfo& info) const {
    const mesh::Link link = mesh::Link::packed(info.block, 0, {.size = stage.in.block_size});
    const double dt = stage.weights.rate * stage.clock().dt;
    const auto courant = [&](int d) { return dt * speed[d] * info.inverse_width[d]; };
    return {info,
            {stage.in.storage.blocks[info.block], link},
            stage.base[info.block],
            stage.out[info.block],
            dt,
            {courant(0), courant(1), courant(2)},
            stage.weights.base,
            stage.weights.base != 0};
  }

  KEEL_INLINE mesh::Zone zone_upwind(const Block& block, int axis) const {
    return stage.in.storage.zone(
        stage.in.link(block.info.block, mesh::replaced({}, axis, -downwind[axis])));
  }

  KEEL_INLINE bool is_inside(int axis, int at) const {
    return at >= 0 && at < stage.in.block_size[axis];
  }

  /// The stage's result, but for the share of the step's start.
  KEEL_INLINE Real advanced(const Block& block, const Real& q, const Array<Real, 3>& upwind) const {
    Real change = 0;
    KEEL_UNROLL
    for (int d = 0; d < dimensions; ++d) change += block.courant[d] * (upwind[d] - q);
    return (1 - block.base_weight) * q + change;
  }

  KEEL_INLINE bool touches_finer(const Block& block, const mesh::Box& box) const {
    bool touches = false;
    KEEL_UNROLL
    for (int d = 0; d < dimensions; ++d) {
      touches |= block.info.has_finer(d, 0) && box.lower[d] == 0;
      touches |= block.info.has_finer(d, 1) && box.lower[d] + box.size[d] == stage.in.block_size[d];
    }
    return touches;
  }

  /// What the fluxes from finer blocks add to those that a run of cells has taken itself.
  KEEL_INLINE Real correction(const Block& block, const Int3& cell, int count,
                              int component) const {
    const mesh::BlockInfo& info = block.info;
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
    return block.dt * rate;
  }

  /// A GPU thread follows a few cells downwind along the slowest axis, through all components. That
  /// shares the address arithmetic, and keeps enough loads in flight to fill the memory bus.
  KEEL_INLINE void walk_column(const Block& block, Int3 start, int length) const {
    const auto track = [&](const mesh::Zone& zone, const Int3& cell) {
      return Track{zone.cursor(cell),
                   downwind[slowest] * (dimensions == 3 ? zone.link.z_stride : zone.link.y_stride)};
    };
    const bool has_finer =
        touches_finer(block, {start, mesh::replaced({1, 1, 1}, slowest, length)});
    if (downwind[slowest] < 0) start[slowest] += length - 1;
    const Track own = track(block.own, start);
    Array<Track, dimensions> beside;
    KEEL_UNROLL
    for (int d = 0; d < dimensions; ++d) {
      const Int3 cell = mesh::replaced(start, d, start[d] - downwind[d]);
      beside[d] = track(is_inside(d, cell[d]) ? block.own : zone_upwind(block, d), cell);
    }

    for (int c = 0; c < stage.scalars; ++c) {
      // A short column repeats its last cell, so that no branch stands between the loads.
      const auto place = [&](int n) { return min(n, length - 1); };
      Array<Real, column_length> result;
      Array<Real, 3> upwind{};
      upwind[slowest] = beside[slowest].get(c, 0);
      KEEL_UNROLL
      for (int n = 0; n < column_length; ++n) {
        const Real q = own.get(c, place(n));
        KEEL_UNROLL
        for (int d = 0; d < slowest; ++d) upwind[d] = beside[d].get(c, place(n));
        result[n] = advanced(block, q, upwind);
        upwind[slowest] = q;
      }
      if (block.has_base) {
        KEEL_UNROLL
        for (int n = 0; n < column_length; ++n)
          result[n] += block.base_weight * load(block.base, own.at(c, place(n)));
      }
      KEEL_UNROLL
      for (int n = 0; n < column_length; ++n) {
        if (n >= length) continue;
        const Int3 cell = mesh::replaced(start, slowest, start[slowest] + n * downwind[slowest]);
        if (has_finer) result[n] += correction(block, cell, 1, c);
        report_unless(is_finite(result[n]), 1, stage.reporter, block.info.block, cell);
        store(block.out, own.at(c, n), result[n]);
      }
    }
  }

  /// A CPU goes through memory in order, one component at a time. Strides that are powers of two
  /// would make several at once fight for the same few cache lines.
  KEEL_INLINE void walk_rows(const Block& block, const mesh::Box& box) const {
    Array<mesh::Zone, dimensions> outside;
    for (int d = 0; d < dimensions; ++d) outside[d] = zone_upwind(block, d);
    const auto beside = [&](int d, Int3 cell) {
      cell[d] += (d == 0 && downwind[0] < 0 ? box.size[0] - 1 : 0) - downwind[d];
      const mesh::Zone& zone = is_inside(d, cell[d]) ? block.own : outside[d];
      return Track{zone.cursor(cell), zone.link.y_stride};
    };
    // Within a plane, only the row at the upwind end of y looks into another zone than the rest.
    const int end_row = downwind[1] > 0 ? 0 : box.size[1] - 1;
    const int inner_row = downwind[1] > 0 ? 1 : 0;
    for (int c = 0; c < stage.scalars; ++c) {
      for (int k = box.lower[2]; k < box.lower[2] + box.size[2]; ++k) {
        const auto walk = [&](int first_row, int rows) {
          const mesh::Box sheet{{box.lower[0], box.lower[1] + first_row, k},
                                {box.size[0], rows, 1}};
          Array<Track, dimensions> tracks;
          KEEL_UNROLL
          for (int d = 0; d < dimensions; ++d) tracks[d] = beside(d, sheet.lower);
          if (touches_finer(block, sheet)) return walk_sheet<true>(block, sheet, c, tracks);
          walk_sheet<false>(block, sheet, c, tracks);
        };
        if (end_row == 0) walk(end_row, 1);
        if (box.size[1] > 1) walk(inner_row, box.size[1] - 1);
        if (end_row > 0) walk(end_row, 1);
      }
    }
  }

  /// `beside[0]` has one cell for each row; the others have whole rows.
  template <bool has_finer>
  KEEL_INLINE void walk_sheet(const Block& block, const mesh::Box& sheet, int c,
                              const Array<Track, dimensions>& beside) const {
    // Local copies stay in registers; a vector store might alias the originals.
    const Block local = block;
    const int shift = -downwind[0];
    const bool streams = bypasses_cache;
    const int length = sheet.size[0];
    const int last = (length - 1) / lanes<double> * lanes<double>;
    Index first = local.own.cursor(sheet.lower).at(c);
    Array<Index, dimensions> beside_at;
    for (int d = 0; d < dimensions; ++d) beside_at[d] = beside[d].at(c, 0);

    Real zero_if_finite = 0;
    for (int row = 0; row < sheet.size[1]; ++row) {
      const auto advance_run = [&](int i, int count, bool is_first_in_wind) {
        const Index at = first + i;
        prefetch(local.own.values.data() + at + values_ahead);
        Array<Real, 3> upwind{is_first_in_wind ? load_shifted(local.own.values, at, count, shift,
                                                              beside[0].cursor.values[beside_at[0]])
                                               : load(local.own.values, at + shift, count)};
        KEEL_UNROLL
        for (int d = 1; d < dimensions; ++d)
          upwind[d] = load(beside[d].cursor.values, beside_at[d] + i, count);
        Real result = advanced(local, load(local.own.values, at, count), upwind);
        if (local.has_base) result += local.base_weight * load(local.base, at, count);
        if constexpr (has_finer)
          result += correction(block, mesh::shifted(sheet.lower, {i, row, 0}), count, c);
        zero_if_finite += result - result;  // NOLINT(misc-redundant-expression)
        if (streams) return stream(local.out, at, result, count);
        store(local.out, at, result, count);
      };
      constexpr int rows_ahead = 32;
      prefetch(beside[0].cursor.values.data() + beside_at[0] + rows_ahead * beside[0].step);
      if (last > 0) advance_run(0, lanes<double>, shift < 0);
      for (int i = lanes<double>; i < last; i += lanes<double>)
        advance_run(i, lanes<double>, false);
      if (length - last == lanes<double>) {
        advance_run(last, lanes<double>, shift > 0 || last == 0);
      } else {
        advance_run(last, length - last, shift > 0 || last == 0);
      }
      first += local.own.link.y_stride;
      KEEL_UNROLL
      for (int d = 0; d < dimensions; ++d) beside_at[d] += beside[d].step;
    }
    if (all_of(zero_if_finite == 0)) return;
    mesh::for_each_run_in_order(sheet, [&](const Int3& cell, int count) {
      const Real result = load(block.out, block.own.cursor(cell).at(c), count);
      report_unless(is_finite(result), count, stage.reporter, block.info.block, cell);
    });
  }
};

template <int dimensions>
void launch_upwind(const Stage& stage, View<const mesh::BlockInfo> blocks, const Real3& velocity) {
  const Int3& size = stage.in.block_size;
  Upwind<dimensions> kernel{.stage = stage};
  kernel.part_size =
      device().is_gpu ? mesh::replaced({1, 1, 1}, dimensions - 1, Upwind<dimensions>::column_length)
                      : mesh::slab_of(size, 1 << 15);
  // A part reads the plane before it too, which should be a small share of it.
  if (!device().is_gpu && dimensions == 3)
    kernel.part_size[2] = min(size[2], max(kernel.part_size[2], 16));
  Int3 parts{};
  for (int d = 0; d < 3; ++d) {
    kernel.speed[d] = std::abs(velocity[d]);
    kernel.downwind[d] = velocity[d] < 0 ? -1 : 1;
    parts[d] = ceil_div(size[d], kernel.part_size[d]);
  }
  kernel.parts = mesh::Extent(parts);
  const int per_block = kernel.parts.volume();
  kernel.parts_per_block = Divisor(per_block);

  const Index block_bytes = mesh::volume_of(size) * stage.scalars * bytes_of<double>;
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
