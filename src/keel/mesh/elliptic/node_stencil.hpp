// Applies Elements to a run of nodes. The results are partial. Only kernel sources include this.
#pragma once

#include "keel/mesh/elliptic/node_laplacian.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::mesh {

template <int D, class T>
struct NodeStencil {
  static constexpr int corners = 1 << D;
  Elements<T> a;

  KEEL_INLINE int step_to(int corner) const {
    return (corner & 1) + (corner >> 1 & 1) * a.shape.node_stride(1) +
           (corner >> 2 & 1) * a.shape.node_stride(2);
  }

  KEEL_INLINE const CutRow& cut_row(T mark, int corner) const {
    return a.cut_rows[(static_cast<int>(-1 - mark) << D) + corner];
  }

  /// What a cell adds to the diagonal at one corner.
  KEEL_INLINE T diagonal_share(T weight, int corner) const {
    return weight >= 0 ? weight * a.entry[0]
                       : static_cast<T>(cut_row(weight, corner).diagonal_share);
  }

  /// A x. Rows sum to 0, so it is taken on differences, which keeps the digits of a smooth x.
  template <class X>
  KEEL_INLINE Run<T> operator()(View<X> x, int at, int count) const {
    // around[k][j][i] sums the weights of the cells that hold both this node and that neighbour.
    constexpr int layers = D > 2 ? 3 : 1;
    Run<T> around[3][3][3];
    Run<T> least = 0;
    KEEL_UNROLL
    for (int corner = 0; corner < corners; ++corner) {
      const Int3 c = corner_of(corner);
      const Run<T> weight = load_run<T>(a.weights, at - step_to(corner), count);
      least = min(least, weight);
      around[D > 2 ? 2 - 2 * c[2] : 0][2 - 2 * c[1]][2 - 2 * c[0]] = max(weight, Run<T>(0));
    }
    KEEL_UNROLL
    for (int k = 0; k < layers; k += 2) {
      around[k][0][1] = around[k][0][0] + around[k][0][2];
      around[k][2][1] = around[k][2][0] + around[k][2][2];
      KEEL_UNROLL
      for (int i = 0; i < 3; ++i) around[k][1][i] = around[k][0][i] + around[k][2][i];
    }
    if constexpr (D > 2) {
      KEEL_UNROLL
      for (int i = 0; i < 9; ++i)
        around[1][i / 3][i % 3] = around[0][i / 3][i % 3] + around[2][i / 3][i % 3];
    }

    const Run<T> centre = load_run<T>(x, at, count);
    Array<Run<T>, corners> sums{};
    KEEL_UNROLL
    for (int k = 0; k < layers; ++k) {
      KEEL_UNROLL
      for (int i = 0; i < 9; ++i) {
        const Int3 step{i % 3 - 1, i / 3 - 1, k - layers / 2};
        const int differing = (step[0] & 1) + 2 * (step[1] & 1) + 4 * (step[2] & 1);
        if (differing == 0) continue;
        const int other =
            at + step[0] + step[1] * a.shape.node_stride(1) + step[2] * a.shape.node_stride(2);
        sums[differing] += around[k][i / 3][i % 3] * (load_run<T>(x, other, count) - centre);
      }
    }
    Run<T> image = 0;
    KEEL_UNROLL
    for (int differing = 1; differing < corners; ++differing)
      image += a.entry[differing] * sums[differing];
    if (any_of(least < 0))
      image += generate_run<T>(count, [&](int lane) { return cut_image(x, at + lane); });
    return image;
  }

  template <class X>
  KEEL_INLINE T cut_image(View<X> x, int at) const {
    double image = 0;
    KEEL_NO_UNROLL
    for (int corner = 0; corner < corners; ++corner) {
      const int origin = at - step_to(corner);
      if (a.weights[origin] >= 0) continue;
      const CutRow& row = cut_row(a.weights[origin], corner);
      KEEL_UNROLL
      for (int other = 0; other < corners; ++other) {
        image += (std::is_same_v<T, float> ? row.unit : 1) * row.entries[other] *
                 (static_cast<double>(x[origin + step_to(other)]) - x[at]);
      }
    }
    return static_cast<T>(image);
  }
};

}  // namespace keel::mesh
