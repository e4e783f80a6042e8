// Products with sparse matrices, and the steps of a multigrid cycle.
#pragma once

#include "keel/runtime/reduce.hpp"
#include "keel/wind/field.hpp"
#include "keel/wind/graph.hpp"

namespace keel::wind {

/// (A x)_i = row_sum_i x_i + sum of a_ij (x_j - x_i). In this form, rounding the a_ij to single
/// precision does no harm to the small eigenvalues, however flat the cells are.
template <class Number>
struct MatrixView {
  Pattern pattern;
  View<const Number> entries;
  View<const Number> row_sums;

  template <class T>
  KEEL_INLINE T times(const In<T>& x, Index row, const RowShare& share = {}) const {
    const T own = x[row];
    const auto term = [&](Index at, Index column) {
      return static_cast<double>(entries[at]) * (x[column] - own);
    };
    return (share.part == 0 ? row_sums[row] : 0.0) * own + pattern.sum<6>(row, term, share);
  }
};

/// The row of a matrix while it is assembled.
struct RowWriter {
  View<double> entries;
  View<double> row_sums;

  KEEL_INLINE void set_to_identity(const Pattern& pattern, Index row) const {
    pattern.for_each(row, [&](Index at, Index /*column*/) { entries[at] = 0; });
    row_sums[row] = 1;
  }
};

template <class T>
struct Multiply {
  MatrixView<double> matrix;
  In<T> x;
  Out<T> product;

  KEEL_HD void operator()(Index row) const { product.store(row, matrix.times(x, row)); }
};

/// Jacobi's preconditioner. A fixed row has the factor 0, so its value stays exact.
template <class T>
struct ScaleRows {
  In<T> factors;
  In<T> x;
  Out<T> scaled;

  KEEL_HD void operator()(Index row) const { scaled.store(row, times(factors[row], x[row])); }
};

template <class T>
struct SquareTerms {
  In<T> a;
  In<T> b;

  KEEL_HD Array<double, 2> operator()(Index i) const {
    return {{dot(a[i], a[i]), dot(b[i], b[i])}};
  }
};

/// The inverse of the sum of magnitudes in a row. With it, no eigenvalue exceeds 1.
KEEL_INLINE double smoothing_factor(double row_sum, double sum, double sum_of_magnitudes) {
  return 1 / (abs(row_sum - sum) + sum_of_magnitudes);
}

/// A first sweep, from zero.
struct StartSweep {
  View<const float> factors;
  double weight;
  In<double> b;
  Out<double> x;

  KEEL_HD void operator()(Index row) const { x.store(row, weight * factors[row] * b[row]); }
};

// The steps of a cycle have a `sum` over a share of a row, and a `finish` that takes the whole sum.

struct Smooth {
  MatrixView<float> matrix;
  View<const float> factors;
  double weight;
  In<double> b;
  In<double> x;
  Out<double> smoothed;

  KEEL_INLINE double sum(Index row, const RowShare& share) const {
    return matrix.times(x, row, share);
  }
  KEEL_INLINE void finish(Index row, double product) const {
    smoothed.store(row, x[row] + weight * factors[row] * (b[row] - product));
  }
};

struct TakeResidual {
  MatrixView<float> matrix;
  In<double> b;
  In<double> x;
  Out<double> residual;

  KEEL_INLINE double sum(Index row, const RowShare& share) const {
    return matrix.times(x, row, share);
  }
  KEEL_INLINE void finish(Index row, double product) const {
    residual.store(row, b[row] - product);
  }
};

/// The product of a rectangular matrix and a vector.
struct Transferred {
  Pattern pattern;
  View<const float> weights;
  In<double> from;

  KEEL_INLINE double sum(Index row, const RowShare& share) const {
    return pattern.sum<4>(
        row, [&](Index at, Index column) { return weights[at] * from[column]; }, share);
  }
};

struct Restrict : Transferred {
  Out<double> coarse;

  KEEL_INLINE void finish(Index row, double value) const { coarse.store(row, value); }
};

/// Leaves fixed rows alone, since the hierarchy may be older than they are.
struct Prolong : Transferred {
  View<const float> factors;
  Out<double> fine;

  KEEL_INLINE void finish(Index row, double change) const {
    fine.store(row, factors[row] == 0 ? 0 : fine[row] + change);
  }
};

template <class Step>
struct WholeRows {
  Step step;

  KEEL_HD void operator()(Index row) const { step.finish(row, step.sum(row, {})); }
};

/// Coarse levels have too few rows to fill a GPU, and long ones. A team shares out one slice of
/// them.
template <class Step>
struct SplitRows {
  static constexpr int team_size = 1024;
  Step step;
  Index rows;
  int parts;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const View<double> sums = team.template scratch<double>();
    const Index first = team.tile() * gpu_slice;
    team.for_each(gpu_slice * parts, [&](int i) {
      if (const Index row = first + i % gpu_slice; row < rows)
        sums[i] = step.sum(row, {i / gpu_slice, parts});
    });
    team.barrier();
    team.for_each(static_cast<int>(min<Index>(gpu_slice, rows - first)), [&](int i) {
      double total = 0;
      for (int part = 0; part < parts; ++part) total += sums[part * gpu_slice + i];
      step.finish(first + i, total);
    });
  }
};

/// A team multiplies one row of the coarsest level's inverse.
struct DenseProduct {
  static constexpr int team_size = 128;
  View<const double> inverse;
  int size;
  In<double> b;
  Out<double> x;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    double sum = 0;
    team.for_each(size, [&](int k) { sum += inverse[team.tile() * size + k] * b[k]; });
    sum = team.reduce(sum, Sum{});
    if (team.rank() == 0) x.store(team.tile(), sum);
  }
};

}  // namespace keel::wind
