#include "keel/mesh/elliptic/leaning.hpp"
#include "keel/mesh/elliptic/node_stencil.hpp"
#include "keel/mesh/elliptic/smoothing.hpp"

namespace keel::mesh {

struct NarrowWeights {
  View<const double> from;
  View<float> to;
  double unit;

  KEEL_HD void operator()(Index i) const {
    to[i] = static_cast<float>(from[i] < 0 ? from[i] : unit * from[i]);
  }
};

struct WidenValues {
  View<const float> from;
  View<double> to;

  KEEL_HD void operator()(Index i) const { to[i] = from[i]; }
};

/// A cut cell's share of the diagonal is a bound, with which Jacobi is as stable as on whole cells.
template <int D>
struct FillCutRows {
  View<const PartialCell> cells;
  Real3 metric;
  double unit;
  double eigenvalue;
  View<CutRow> rows;

  KEEL_HD void operator()(Index number) const {
    const PartialCell& cell = cells[number >> D];
    const int corner = static_cast<int>(number) & ((1 << D) - 1);
    CutRow row{.unit = unit};
    double sum = 0;
    KEEL_UNROLL
    for (int other = 0; other < 1 << D; ++other) {
      row.entries[other] = cell.weight * element_entry<D>(corner, other, cell.centroid, metric);
      sum += abs(row.entries[other]);
    }
    row.diagonal_share = unit * sum / eigenvalue;
    rows[number] = row;
  }
};

template <int D>
struct SumDiagonal {
  NodeStencil<D, float> stencil;
  Array<float, 8> bias;
  int first;
  View<float> diagonal;

  KEEL_HD void operator()(Index number) const {
    const int at = first + static_cast<int>(number);
    float sum = 0;
    KEEL_UNROLL
    for (int corner = 0; corner < 1 << D; ++corner) {
      sum += bias[corner] *
             stencil.diagonal_share(stencil.a.weights[at - stencil.step_to(corner)], corner);
    }
    diagonal[at] = sum;
  }
};

struct InvertDiagonal {
  View<const Role> roles;
  View<float> values;

  KEEL_HD void operator()(Index i) const {
    const float inverse = values[i] > least_diagonal ? 1 / values[i] : 0;
    const Role role = roles[i];
    values[i] = role == Role::owner     ? inverse
                : role == Role::copy    ? -inverse
                : role == Role::hanging ? -1.0F
                                        : 0.0F;
  }
};

template <int D, class X, bool subtracts>
struct ApplyElements {
  NodeStencil<D, double> stencil;
  View<const X> x;
  View<double> result;

  KEEL_INLINE void operator()(int at, int count) const {
    const Run<double> image = stencil(x, at, count);
    store_run(result, at, subtracts ? load_run<double>(result, at, count) - image : image, count);
  }
};

struct StartNodes {
  View<const double> r;
  View<const float> scale;
  View<float> x;
  float weight;

  KEEL_INLINE void operator()(int at, int count) const {
    store_run(x, at, weight * load_run<float>(scale, at, count) * load_run<float>(r, at, count),
              count);
  }
};

/// Only the owner carries the old value, so that sharing the result counts it once.
template <int D>
struct RelaxNodes {
  NodeStencil<D, float> stencil;
  View<const double> r;
  View<const float> scale;
  View<const float> from;
  View<float> to;
  float keep;
  float weight;

  KEEL_INLINE void operator()(int at, int count) const {
    const Run<float> factor = load_run<float>(scale, at, count);
    const Run<float> residual = load_run<float>(r, at, count) - stencil(from, at, count);
    const Run<float> kept =
        select(factor > 0, keep * load_run<float>(from, at, count), Run<float>(0));
    store_run(to, at, kept + weight * abs(factor) * residual, count);
  }
};

/// Gives each cell its coarse value, at its lowest corner.
struct SpreadToCells {
  Coarsening join;
  View<const float> correction;
  float factor;
  View<float> of_cells;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    of_cells[join.fine.node(block, cell)] =
        factor * correction[join.coarse.cell(block, join.parent(cell))];
  }
};

/// A node takes the mean of the coarse values in the cells around it, weighted by their shares of
/// its diagonal. That is linear interpolation, which follows jumps in sigma and the shape of
/// bodies.
template <int D>
struct InterpolateToNodes {
  NodeStencil<D, float> stencil;
  Array<float, 8> bias;
  View<const float> of_cells;
  View<const float> scale;
  View<float> x;

  KEEL_INLINE void operator()(int at, int count) const {
    Run<float> sum = 0;
    Run<float> least = 0;
    KEEL_UNROLL
    for (int corner = 0; corner < 1 << D; ++corner) {
      const Run<float> weight =
          load_run<float>(stencil.a.weights, at - stencil.step_to(corner), count);
      least = min(least, weight);
      sum += bias[corner] * max(weight, Run<float>(0)) *
             load_run<float>(of_cells, at - stencil.step_to(corner), count);
    }
    sum *= stencil.a.entry[0];
    if (any_of(least < 0))
      sum += generate_run<float>(count, [&](int lane) { return of_cut_cells(at + lane); });
    const Run<float> factor = load_run<float>(scale, at, count);
    store_run(x, at,
              select(factor > 0, load_run<float>(x, at, count), Run<float>(0)) + abs(factor) * sum,
              count);
  }

  KEEL_INLINE float of_cut_cells(int at) const {
    float sum = 0;
    KEEL_NO_UNROLL
    for (int corner = 0; corner < 1 << D; ++corner) {
      const int origin = at - stencil.step_to(corner);
      if (stencil.a.weights[origin] < 0)
        sum += stencil.diagonal_share(stencil.a.weights[origin], corner) * of_cells[origin];
    }
    return sum;
  }
};

/// The transpose of InterpolateToNodes, given the residual over the diagonal.
template <int D>
struct RestrictFromNodes {
  NodeStencil<D, float> stencil;
  Array<float, 8> bias;
  Coarsening join;
  View<const float> scaled_residual;
  View<float> b;

  KEEL_INLINE void operator()(int block, const Int3& parent) const {
    float sum = 0;
    for_each_part<D>(join.parts(parent), [&](const Int3& cell) {
      const int origin = join.fine.node(block, cell);
      const float weight = stencil.a.weights[origin];
      if (weight < 0) {
        sum += of_cut_cell(weight, origin);
        return;
      }
      float corners = 0;
      KEEL_UNROLL
      for (int c = 0; c < 1 << D; ++c)
        corners += bias[c] * scaled_residual[origin + stencil.step_to(c)];
      sum += weight * stencil.a.entry[0] * corners;
    });
    b[join.coarse.cell(block, parent)] = sum;
  }

  KEEL_INLINE float of_cut_cell(float mark, int origin) const {
    float sum = 0;
    KEEL_UNROLL
    for (int c = 0; c < 1 << D; ++c)
      sum += stencil.diagonal_share(mark, c) * scaled_residual[origin + stencil.step_to(c)];
    return sum;
  }
};

KEEL_LAUNCHES void NodeLaplacian::assign(const Mesh& mesh, Adjacency& adjacency,
                                         const NodeSharing::FixedSides& fixed,
                                         Index partial_cells) {
  const Geometry& geometry = mesh.geometry();
  // Single precision must hold each mark exactly.
  checked_int(partial_cells << 7, "128 times the number of cut cells on one rank");
  sharing_.assign(mesh, adjacency, fixed);
  shape_ = adjacency.shape(geometry.block_size);
  blocks_ = adjacency.blocks();
  for (int d = 0; d < geometry.dimensions; ++d) {
    metric_[d] = std::pow(geometry.cell_width(0, 0) / geometry.cell_width(0, d), 2);
  }
  partial_.reset(partial_cells);
  cut_rows_.reset(partial_cells << geometry.dimensions);
  widened_.reset(adjacency.has_levels() ? shape_.node_count() : 0);
  weights_.reset(shape_.node_count());
  zero(weights_.view());
  if (transfers_.empty()) {
    transfers_.push_back({{1, 1, 1, 1, 1, 1, 1, 1}});
    for (const Array<float, 8>& bias : leaning_biases(geometry)) transfers_.push_back({bias});
  }
  std::vector arrays{&narrow_weights_, &spare_};
  for (Transfer& transfer : transfers_) arrays.push_back(&transfer.scale);
  for (Buffer<float>* values : arrays) {
    values->reset(shape_.node_count());
    zero(values->view());
  }
}

template <class T>
Elements<T> NodeLaplacian::elements(View<const T> weights) const {
  Elements<T> all{shape_, weights, cut_rows_.view(), {}, 0};
  const int corners = 1 << shape_.dimensions();
  for (int differing = 0; differing < corners; ++differing) {
    all.entry[differing] =
        static_cast<T>(corners == 4 ? element_entry<2>(0, differing, {}, metric_)
                                    : element_entry<3>(0, differing, {}, metric_));
  }
  // The eigenvectors are the patterns of signs.
  for (int pattern = 1; pattern < corners; ++pattern) {
    T value = 0;
    for (int c = 0; c < corners; ++c)
      value += __builtin_parity(c & pattern) != 0 ? -all.entry[c] : all.entry[c];
    all.eigenvalue = max(all.eigenvalue, value / all.entry[0]);
  }
  return all;
}

KEEL_LAUNCHES Elements<float> NodeLaplacian::narrow_elements() const {
  return elements(narrow_weights_.view());
}

KEEL_LAUNCHES void NodeLaplacian::prepare(double typical) {
  const Index size = weights_.size();
  for_each({size, 12 * size}, NarrowWeights{weights_.view(), narrow_weights_.view(), 1 / typical});
  with_dimensions(shape_.dimensions(), [&](auto d) {
    for_each({cut_rows_.size(), cut_rows_.size() * bytes_of<CutRow>},
             FillCutRows<decltype(d)::value>{partial_.view(), metric_, 1 / typical,
                                             narrow_elements().eigenvalue, cut_rows_.view()});
    for (Transfer& transfer : transfers_) {
      const View<float> sums = transfer.scale.view();
      for_each({end() - first(), 8 * size},
               SumDiagonal<decltype(d)::value>{{narrow_elements()}, transfer.bias, first(), sums});
      sharing_.share(sums);
      for_each({size, 9 * size}, InvertDiagonal{sharing_.roles(), sums});
    }
  });
}

KEEL_LAUNCHES void NodeLaplacian::apply(View<double> image, View<const float> x) {
  const auto apply_to = [&]<class X>(View<const X> values) {
    with_dimensions(shape_.dimensions(), [&](auto d) {
      walk_range(first(), end(), 16 + bytes_of<X>,
                 ApplyElements<decltype(d)::value, X, false>{
                     {elements<double>(weights_.view())}, values, image});
    });
  };
  if (widened_.size() == 0) {
    apply_to(x);
  } else {
    for_each({widened_.size(), 12 * widened_.size()}, WidenValues{x, widened_.view()});
    sharing_.interpolate(widened_.view());
    apply_to(std::as_const(widened_).view());
  }
  collect(image);
}

KEEL_LAUNCHES void NodeLaplacian::subtract_image(View<double> values, View<const double> x) {
  const Elements<double> all = elements<double>(weights_.view());
  with_dimensions(shape_.dimensions(), [&](auto d) {
    walk_range(first(), end(), 32,
               ApplyElements<decltype(d)::value, double, true>{{all}, x, values});
  });
}

KEEL_LAUNCHES void NodeLaplacian::relax(View<float> to, View<const float> from, bool keeps,
                                        View<const double> r, float weight,
                                        View<const float> scale) {
  with_dimensions(shape_.dimensions(), [&](auto d) {
    walk_range(first(), end(), 24,
               RelaxNodes<decltype(d)::value>{
                   {narrow_elements()}, r, scale, from, to, keeps ? 1.0F : 0.0F, weight});
  });
  sharing_.share(to, scale);
}

KEEL_LAUNCHES void NodeLaplacian::precondition(CellMultigrid& multigrid, const CellOperator& coarse,
                                               View<float> z, View<const double> r) {
  const Elements<float> all = narrow_elements();
  // The modes that the coarse grid cannot hold lie in the upper half of the spectrum.
  const float weight = 4 / (3 * all.eigenvalue);
  const View<float> x = spare_.view();
  CellMultigrid::Grid& grid = multigrid.second_grid();
  walk_range(first(), end(), 16, StartNodes{r, scale(), x, weight});
  sharing_.share(x, scale());
  // The corrections are averaged. One after another, they would not be positive at a jump in sigma.
  const std::span used = std::span(transfers_).subspan(transfers_.size() > 1 ? 1 : 0);
  const float share = 1 / static_cast<float>(used.size());
  with_dimensions(shape_.dimensions(), [&](auto d) {
    constexpr int D = decltype(d)::value;
    for (Transfer& transfer : used) {
      relax(z, x, false, r, 1, transfer.scale.view());
      walk(blocks_, grid.shape.cells(), 4 + (8 << D),
           RestrictFromNodes<D>{{all}, transfer.bias, grid.from_finer, z, grid.b.view()});
      transfer.correction.reset(grid.shape.cell_count());
      multigrid.cycle_from_second(coarse, transfer.correction.view());
    }
    for (const Transfer& transfer : used) {
      walk(blocks_, shape_.cells(), 5,
           SpreadToCells{grid.from_finer, transfer.correction.view(), share, z});
      walk_range(first(), end(), 20,
                 InterpolateToNodes<D>{{all}, transfer.bias, z, transfer.scale.view(), x});
      sharing_.share(x, transfer.scale.view());
    }
  });
  relax(z, x, true, r, weight, scale());
}

}  // namespace keel::mesh
