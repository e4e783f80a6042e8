// Small matrix products in double precision, on tensor cores where the device has them.
#pragma once

#include "keel/runtime/array.hpp"

namespace keel {

/// Sums of products that a group of 32 consecutive threads holds in registers, as tiles of 16 rows
/// and 8 columns. Without tensor cores each thread reads all that its own sums need, so the group
/// need not be a warp.
template <int RowTiles, int ColumnTiles>
class TensorProduct {
 public:
  static constexpr int group_size = 32;
  static constexpr int tile_rows = 16;
  static constexpr int tile_columns = 8;
  static constexpr int depth = 8;

  /// Which tiles take part. All threads of the group must agree.
  struct Active {
    int first_row_tile;
    int end_row_tile;
    int column_tiles;
  };

  /// Adds `left(row, k) * right(k, column tile, column)` for k below `depth`.
  template <class Left, class Right>
  KEEL_INLINE void add(int member, const Active& active, const Left& left, const Right& right) {
    const int major = member / 4;
    const int minor = member % 4;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    double b[ColumnTiles][2];
    KEEL_UNROLL
    for (int j = 0; j < ColumnTiles; ++j) {
      b[j][0] = right(minor, j, major);
      b[j][1] = right(minor + 4, j, major);
    }
#endif
    KEEL_UNROLL
    for (int i = 0; i < RowTiles; ++i) {
      if (i < active.first_row_tile || i >= active.end_row_tile) continue;
      const int row = i * tile_rows + major;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
      const double a[4] = {left(row, minor), left(row + 8, minor), left(row, minor + 4),
                           left(row + 8, minor + 4)};
      KEEL_UNROLL
      for (int j = 0; j < ColumnTiles; ++j) {
        if (j < active.column_tiles) multiply_add(sums_[i][j], a, b[j]);
      }
#else
      for (int k = 0; k < depth; ++k) {
        KEEL_UNROLL
        for (int j = 0; j < ColumnTiles; ++j) {
          if (j >= active.column_tiles) continue;
          KEEL_UNROLL
          for (int n = 0; n < 4; ++n) {
            sums_[i][j][n] += left(row + n / 2 * 8, k) * right(k, j, 2 * minor + n % 2);
          }
        }
      }
#endif
    }
  }

  /// A thread has sums in two rows of each tile. This is the row of the `number`th of them.
  KEEL_INLINE static int row_of(int member, int number) { return 8 * number + member / 4; }

  /// Calls `take(number, column tile, column, sum, sum in the next column)` for this thread's sums.
  template <class Take>
  KEEL_INLINE void for_each_pair(int member, const Take& take) const {
    KEEL_UNROLL
    for (int half = 0; half < 2 * RowTiles; ++half) {
      KEEL_UNROLL
      for (int j = 0; j < ColumnTiles; ++j) {
        const double* const pair = &sums_[half / 2][j][half % 2 * 2];
        take(half, j, member % 4 * 2, pair[0], pair[1]);
      }
    }
  }

 private:
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  __device__ __forceinline__ static void multiply_add(double (&c)[4], const double (&a)[4],
                                                      const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
    KEEL_UNROLL
    for (int n = 0; n < 4; ++n) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
          : "+d"(c[n % 2 * 2]), "+d"(c[n % 2 * 2 + 1])
          : "d"(a[n]), "d"(b[n / 2]));
    }
#endif
  }
#endif

  double sums_[RowTiles][ColumnTiles][4] = {};
};

}  // namespace keel
