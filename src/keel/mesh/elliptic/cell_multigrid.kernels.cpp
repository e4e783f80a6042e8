#include <cmath>

#include "keel/mesh/elliptic/cell_multigrid.hpp"
#include "keel/mesh/elliptic/cell_stencil.hpp"
#include "keel/mesh/elliptic/smoothing.hpp"

namespace keel::mesh {

template <class Values>
KEEL_INLINE Values over_diagonal(const Values& value, const Values& diagonal) {
  return select(diagonal > least_diagonal, value * reciprocal(diagonal), Values(0));
}

KEEL_INLINE Four<float> over_diagonal(const Four<float>& value, const Four<float>& diagonal) {
  return Four<float>::of([&](int i) { return over_diagonal(value.values[i], diagonal.values[i]); });
}

struct NarrowValues {
  View<const double> from;
  View<float> to;
  double factor;

  KEEL_HD void operator()(Index i) const { to[i] = static_cast<float>(factor * from[i]); }
};

/// Walks the coarse nodes. Areas add up, and distances grow.
template <int D>
struct CoarsenCouplings {
  Couplings<float> fine;
  Coarsening join;
  View<float> faces;
  View<float> masses;

  KEEL_INLINE void operator()(int block, const Int3& at) const {
    KEEL_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      if (!join.coarse.has_face(axis, at)) continue;
      Box parts = join.parts(at);
      parts.lower[axis] = join.first(at[axis], axis);
      parts.size[axis] = 1;
      float sum = 0;
      for_each_part<D>(
          parts, [&](const Int3& part) { sum += fine.faces[fine.shape.face(axis, block, part)]; });
      faces[join.coarse.face(axis, block, at)] = join.shift[axis] != 0 ? sum / 2 : sum;
    }
    if (masses.empty() || !join.coarse.has_face(-1, at)) return;
    float mass = 0;
    for_each_part<D>(join.parts(at),
                     [&](const Int3& part) { mass += fine.masses[fine.shape.cell(block, part)]; });
    masses[join.coarse.cell(block, at)] = mass;
  }
};

template <class Stencil, class X>
struct ApplyCouplings {
  Stencil stencil;
  View<const X> x;
  View<double> image;

  template <class Count>
  KEEL_INLINE void operator()(int block, const Int3& cell, Count count) const {
    store_run(image, stencil.a.shape.cell(block, cell), stencil(x, block, cell, count).image,
              count);
  }
};

/// The first sweep, from x = 0.
template <class Stencil>
struct StartSweep {
  Stencil stencil;
  View<const double> r;  ///< If not empty, it is copied to b first.
  View<float> b;
  View<float> x;
  float weight;

  template <class Count>
  KEEL_INLINE void operator()(int block, const Int3& cell, Count count) const {
    const int at = stencil.a.shape.cell(block, cell);
    const auto value = r.empty() ? load_run<float>(b, at, count) : load_run<float>(r, at, count);
    if (!r.empty()) store_run(b, at, value, count);
    store_run(x, at, over_diagonal(weight * value, stencil.diagonal(block, cell, count)), count);
  }
};

template <class Stencil>
struct Relax {
  Stencil stencil;
  View<const float> b;
  View<const float> from;
  View<float> to;
  float weight;

  template <class Count>
  KEEL_INLINE void operator()(int block, const Int3& cell, Count count) const {
    const int at = stencil.a.shape.cell(block, cell);
    const auto row = stencil(from, block, cell, count);
    const auto residual = load_run<float>(b, at, count) - row.image;
    store_run(to, at,
              weight == 0 ? residual : row.centre + over_diagonal(weight * residual, row.diagonal),
              count);
  }
};

/// Sums the finer grid's residual, and takes the first sweep on it.
template <class Stencil>
struct RestrictResidual {
  Stencil stencil;
  Coarsening join;
  View<const float> residual;
  View<float> b;
  View<float> x;
  float weight;

  template <class Count>
  KEEL_INLINE void operator()(int block, const Int3& cell, Count count) const {
    const auto sum = generate_run<float>(count, [&](int lane) {
      float total = 0;
      for_each_part<Stencil::dimensions>(join.parts(stepped(cell, 0, lane)), [&](const Int3& part) {
        total += residual[join.fine.cell(block, part)];
      });
      return total;
    });
    const int at = stencil.a.shape.cell(block, cell);
    store_run(b, at, sum, count);
    store_run(x, at, over_diagonal(weight * sum, stencil.diagonal(block, cell, count)), count);
  }
};

struct AddCorrection {
  Coarsening join;
  View<const float> correction;
  View<float> x;

  template <class Count>
  KEEL_INLINE void operator()(int block, const Int3& cell, Count count) const {
    const int row = join.coarse.cell(block, join.parent(replaced(cell, 0, 0)));
    const auto added = generate_run<float>(
        count, [&](int lane) { return correction[row + join.parent(cell[0] + lane, 0)]; });
    const int at = join.fine.cell(block, cell);
    store_run(x, at, load_run<float>(x, at, count) + added, count);
  }
};

namespace {

template <class T>
Index coefficient_bytes(const Couplings<T>& a) {
  return a.is_uniform() ? 0 : (a.shape.dimensions() + (a.masses.empty() ? 0 : 1)) * bytes_of<T>;
}

/// The axes to halve: the narrowest, for Jacobi smooths only along those. None if a block has run
/// out of cells along one of them.
Int3 axes_to_halve(const Geometry& geometry, const Int3& size) {
  Real3 width{};
  double narrowest = HUGE_VAL;
  for (int d = 0; d < geometry.dimensions; ++d) {
    width[d] = geometry.cell_width(0, d) * geometry.block_size[d] / size[d];
    narrowest = std::min(narrowest, width[d]);
  }
  Int3 shift{};
  for (int d = 0; d < geometry.dimensions; ++d) {
    if (width[d] >= 1.5 * narrowest) continue;
    if (size[d] == 1) return {};
    shift[d] = 1;
  }
  return shift;
}

}  // namespace

KEEL_LAUNCHES void CellMultigrid::assign(const Mesh& mesh, Adjacency& adjacency) {
  // One team takes about as long for this many cells as the launches of one more grid.
  constexpr Index most_cells_in_graph = 1024;
  adjacency_ = &adjacency;
  Int3 size = mesh.geometry().block_size;
  Int3 shift{};
  for (last_ = 0;; ++last_) {
    if (last_ == std::ssize(grids_)) grids_.emplace_back();
    Grid& grid = grids_[last_];
    grid.shape = adjacency.shape(size);
    if (last_ > 0) grid.from_finer = {grids_[last_ - 1].shape, grid.shape, shift};
    grid.b.reset(grid.shape.cell_count());
    grid.spare.reset(grid.shape.cell_count());
    grid.x.reset(last_ > 0 ? grid.shape.cell_count() : 0);
    shift = axes_to_halve(mesh.geometry(), size);
    const bool is_small = mesh.tree().size() * volume_of(size) <= most_cells_in_graph;
    if (last_ > 0 && (is_small || shift == Int3{})) break;
    for (int d = 0; d < 3; ++d) size[d] >>= shift[d];
  }
  graph_.assign(mesh, adjacency, grids_[last_].shape);
}

KEEL_LAUNCHES Couplings<double> CellMultigrid::exact(const CellOperator& a) const {
  return {adjacency_->view(), grids_[0].shape, a.faces.view(), a.masses.view(),
          a.exact_constants.view()};
}

KEEL_LAUNCHES Couplings<float> CellMultigrid::couplings(const CellOperator& a, int grid) const {
  if (a.uniform)
    return {adjacency_->view(), grids_[grid].shape, {}, {}, a.constants.view().sub(grid, 1)};
  return {adjacency_->view(),
          grids_[grid].shape,
          a.grids[grid].faces.view(),
          a.grids[grid].masses.view(),
          {}};
}

KEEL_LAUNCHES void CellMultigrid::prepare(CellOperator& a) {
  constexpr double stiffness_that_jacobi_bears = 1.5;
  a.depth = 0;
  for (double left = a.stiffness; a.depth < last_ && left > stiffness_that_jacobi_bears;
       left /= 4) {
    ++a.depth;
  }
  prepare_exact(a);
  if (a.uniform) {
    prepare_uniform(a);
  } else {
    for (int grid = 0; grid <= a.depth; ++grid) prepare_grid(a, grid);
  }
  if (a.depth == last_) graph_.weigh(couplings(a, last_), a.graph);
}

KEEL_LAUNCHES void CellMultigrid::prepare_uniform(CellOperator& a) {
  const UniformCouplings<double>& exact = *a.uniform;
  std::vector<UniformCouplings<float>> constants(last_ + 1);
  for (int grid = 0; grid <= last_; ++grid) {
    Real3 width{};
    for (int d = 0; d < 3; ++d) {
      width[d] = static_cast<double>(grids_[0].shape.cells()[d]) / grids_[grid].shape.cells()[d];
    }
    const double volume = width[0] * width[1] * width[2] / a.typical;
    constants[grid].mass = static_cast<float>(exact.mass * volume);
    for (int d = 0; d < 3; ++d) {
      constants[grid].face[d] = static_cast<float>(exact.face[d] * volume / (width[d] * width[d]));
      constants[grid].side[d] = {static_cast<float>(exact.side[d][0]),
                                 static_cast<float>(exact.side[d][1])};
    }
  }
  a.constants.assign(constants);
}

KEEL_LAUNCHES void CellMultigrid::prepare_grid(CellOperator& a, int grid) {
  if (grid == std::ssize(a.grids)) a.grids.emplace_back();
  const FlatShape& shape = grids_[grid].shape;
  a.grids[grid].faces.reset(shape.face_count());
  a.grids[grid].masses.reset(a.masses.size() > 0 ? shape.cell_count() : 0);
  const View<float> faces = a.grids[grid].faces.view();
  const View<float> masses = a.grids[grid].masses.view();
  if (grid == 0) {
    for_each({faces.size(), 12 * faces.size()}, NarrowValues{a.faces.view(), faces, 1 / a.typical});
    for_each({masses.size(), 12 * masses.size()},
             NarrowValues{a.masses.view(), masses, 1 / a.typical});
    return;
  }
  const Couplings<float> fine = couplings(a, grid - 1);
  with_dimensions(shape.dimensions(), [&](auto d) {
    walk(adjacency_->blocks(), shape.nodes(), coefficient_bytes(fine) << shape.dimensions(),
         CoarsenCouplings<decltype(d)::value>{fine, grids_[grid].from_finer, faces, masses});
  });
  adjacency_->match_faces(faces, shape, 1);
}

template <class X>
void CellMultigrid::apply(const CellOperator& a, View<double> image, View<X> x) {
  const Couplings<double> all = exact(a);
  adjacency_->exchange(x, all.shape, Adjacency::Points::cells);
  with_stencil<true>(all, adjacency_->has_levels(), [&]<class Stencil>(const Stencil& stencil) {
    walk_wide(adjacency_->blocks(), all.shape.cells(), 8 + bytes_of<X> + coefficient_bytes(all),
              ApplyCouplings<Stencil, X>{stencil, x, image});
  });
}

template void CellMultigrid::apply(const CellOperator&, View<double>, View<float>);
template void CellMultigrid::apply(const CellOperator&, View<double>, View<double>);

/// Where mass prevails, all eigenvalues are near 1.
KEEL_LAUNCHES Array<float, 2> CellMultigrid::weights(const CellOperator& a, int grid) const {
  if (grid == a.depth) return {0.75F, 1.25F};
  return smoothing_weights(adjacency_->dimensions());
}

KEEL_LAUNCHES void CellMultigrid::precondition(const CellOperator& a, View<float> z,
                                               View<const double> r) {
  const Couplings<float> all = couplings(a, 0);
  with_stencil<false>(all, false, [&]<class Stencil>(const Stencil& stencil) {
    walk_wide(adjacency_->blocks(), all.shape.cells(), 16 + coefficient_bytes(all),
              StartSweep<Stencil>{stencil, r, grids_[0].b.view(), grids_[0].spare.view(),
                                  weights(a, 0)[0]});
  });
  cycle(a, 0, z);
}

KEEL_LAUNCHES void CellMultigrid::cycle_from_second(const CellOperator& a, View<float> x) {
  const Couplings<float> all = couplings(a, 1);
  Grid& grid = grids_[1];
  with_stencil<false>(all, false, [&]<class Stencil>(const Stencil& stencil) {
    walk_wide(last_ > 1 ? adjacency_->blocks() : 0, all.shape.cells(), 8 + coefficient_bytes(all),
              StartSweep<Stencil>{stencil, {}, grid.b.view(), grid.spare.view(), weights(a, 1)[0]});
  });
  cycle(a, 1, x);
}

KEEL_LAUNCHES void CellMultigrid::relax(const CellOperator& a, int grid, View<float> to,
                                        View<float> from, float weight) {
  const Couplings<float> all = couplings(a, grid);
  adjacency_->exchange(from, all.shape, Adjacency::Points::cells);
  with_stencil<false>(all, adjacency_->has_levels(), [&]<class Stencil>(const Stencil& stencil) {
    walk_wide(adjacency_->blocks(), all.shape.cells(), 12 + coefficient_bytes(all),
              Relax<Stencil>{stencil, grids_[grid].b.view(), from, to, weight});
  });
}

KEEL_LAUNCHES void CellMultigrid::cycle(const CellOperator& a, int grid, View<float> x) {
  Grid& fine = grids_[grid];
  if (grid == last_) return graph_.cycle(a.graph, fine.b.view(), x);
  const View<float> spare = fine.spare.view();
  const Array<float, 2> omega = weights(a, grid);
  relax(a, grid, x, spare, omega[1]);
  if (grid < a.depth) {
    Grid& coarse = grids_[grid + 1];
    relax(a, grid, spare, x, 0);
    const Couplings<float> all = couplings(a, grid + 1);
    with_stencil<false>(all, false, [&]<class Stencil>(const Stencil& stencil) {
      walk(adjacency_->blocks(), all.shape.cells(),
           8 + (4 << all.shape.dimensions()) + coefficient_bytes(all),
           RestrictResidual<Stencil>{stencil, coarse.from_finer, spare, coarse.b.view(),
                                     coarse.spare.view(), weights(a, grid + 1)[0]});
    });
    cycle(a, grid + 1, coarse.x.view());
    walk_wide(adjacency_->blocks(), fine.shape.cells(), 9,
              AddCorrection{coarse.from_finer, coarse.x.view(), x});
  }
  relax(a, grid, spare, x, omega[0]);
  relax(a, grid, x, spare, omega[1]);
}

}  // namespace keel::mesh
