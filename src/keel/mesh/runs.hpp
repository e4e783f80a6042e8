// Walks over the same box of every block, for kernels that need no scratch memory. A run is one
// cell on a GPU, and on the CPU a pack of cells that follow each other along x. It has the same
// length in every precision. Only kernel sources include this.
#pragma once

#include "keel/mesh/tiling.hpp"
#include "keel/runtime/kernel.hpp"
#include "keel/runtime/lanes.hpp"

namespace keel::mesh {
#ifdef KEEL_GPU_PASS
inline namespace gpu_runs {
#else
inline namespace cpu_runs {
#endif

inline constexpr int run_length = lanes<double>;

template <class T>
using Run = Lanes<T, run_length>;

#ifdef KEEL_GPU_PASS

template <class T, class Stored>
KEEL_INLINE T load_run(View<Stored> from, Index at, int /*count*/) {
  return static_cast<T>(from[at]);
}

template <class Stored, class T>
KEEL_INLINE void store_run(View<Stored> to, Index at, T value, int /*count*/) {
  to[at] = static_cast<Stored>(value);
}

template <class T, class Stored>
KEEL_INLINE T load_run_shifted(View<Stored> /*from*/, Index /*at*/, int /*count*/, int /*shift*/,
                               T edge) {
  return edge;
}

template <class T, class ValueOf>
KEEL_INLINE T generate_run(int /*count*/, const ValueOf& value_of) {
  return value_of(0);
}

#else

/// `count` values as type T. The other lanes hold 0.
template <class T, class Stored>
KEEL_INLINE Run<T> load_run(View<Stored> from, Index at, int count) {
  return convert_lanes<T>(load_into(Run<std::remove_const_t<Stored> >(0), from, at, count));
}

template <class Stored, class Values>
KEEL_INLINE void store_run(View<Stored> to, Index at, const Values& values, int count) {
  store<Stored, Run<Stored> >(to, at, convert_lanes<Stored>(values), count);
}

/// The neighbours of a run on the side `shift` (-1 or 1). The one outside the run is `edge`.
template <class T, class Stored>
KEEL_INLINE Run<T> load_run_shifted(View<Stored> from, Index at, int count, int shift, T edge) {
  using Value = std::remove_const_t<Stored>;
  Run<T> run =
      convert_lanes<T>(load_shifted<Stored, Value, Run<Value> >(from, at, count, shift, 0));
  where(lane_numbers<T, Run<T> >() == static_cast<T>(shift < 0 ? 0 : count - 1), run) = edge;
  return run;
}

/// `value_of(lane)` in each of the first `count` lanes.
template <class T, class ValueOf>
KEEL_INLINE Run<T> generate_run(int count, const ValueOf& value_of) {
  T values[run_length] = {};
  for (int lane = 0; lane < count; ++lane) values[lane] = value_of(lane);
  return Run<T>(values, std::experimental::element_aligned);
}

#endif

}  // namespace gpu_runs or cpu_runs

/// Calls `work(block, cell, count)` on runs, or `work(block, cell)` on single cells. A GPU thread
/// takes one cell, and a CPU thread whole rows.
template <class Work>
struct Walk {
  Work work;
  Extent extent;
  Divisor per_block;
  int row_length;

  KEEL_HD void operator()(Index number) const {
    const auto [block, within] = per_block.divide(static_cast<int>(number));
    Int3 cell = extent.cell(within);
    constexpr bool takes_runs = requires { work(0, Int3{}, 1); };
#ifdef KEEL_GPU_PASS
    if constexpr (takes_runs) {
      work(block, cell, 1);
    } else {
      work(block, cell);
    }
#else
    if constexpr (takes_runs) {
      for (; cell[0] + run_length <= row_length; cell[0] += run_length) {
        work(block, cell, run_length);
      }
      if (cell[0] < row_length) work(block, cell, row_length - cell[0]);
    } else {
      for (; cell[0] < row_length; ++cell[0]) work(block, cell);
    }
#endif
  }
};

/// Queues `work` on the box `size` of each block. `bytes` are those moved for one cell.
template <class Work>
void walk(int blocks, const Int3& size, Index bytes, const Work& work) {
  const Extent extent(device().is_gpu ? size : replaced(size, 0, 1));
  for_each({.count = Index{blocks} * extent.volume(), .bytes = blocks * volume_of(size) * bytes},
           Walk<Work>{work, extent, Divisor(extent.volume()), size[0]});
}

/// Calls `work(index, count)` on the runs of a range of a flat array.
template <class Work>
struct WalkRange {
  Work work;
  int first;
  int end;

  KEEL_HD void operator()(Index number) const {
    const int at = first + static_cast<int>(number) * run_length;
    at + run_length <= end ? work(at, run_length) : work(at, end - at);
  }
};

/// Calls `use(std::integral_constant<int, D>)` for 2 or 3 dimensions.
template <class Use>
void with_dimensions(int dimensions, const Use& use) {
  dimensions == 2 ? use(std::integral_constant<int, 2>{}) : use(std::integral_constant<int, 3>{});
}

template <class Work>
void walk_range(int first, int end, Index bytes, const Work& work) {
  for_each({.count = ceil_div(end - first, pack_size<double>()), .bytes = (end - first) * bytes},
           WalkRange<Work>{work, first, end});
}

}  // namespace keel::mesh
