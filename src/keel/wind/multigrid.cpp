#include "keel/wind/multigrid.hpp"

#include <numbers>

namespace keel::wind {
namespace {

constexpr Index most_dense_rows = 300;

/// Below this size, messages cost more than it does for every rank to solve the whole level.
constexpr Index most_gathered_rows = 5000;

constexpr auto value_of = [](const Coefficient& entry) { return entry.value; };

/// Sweeps with these weights make Chebyshev's polynomial, which damps the upper part of the
/// spectrum.
std::vector<double> sweep_weights(int sweeps) {
  const double lowest = sweeps <= 2 ? 0.2 : 0.06;
  std::vector<double> weights(sweeps);
  for (int k = 0; k < sweeps; ++k)
    weights[k] = 2 / (1 + lowest + (1 - lowest) * std::cos(std::numbers::pi * (k + 0.5) / sweeps));
  return weights;
}

/// A step over the rows of a graph, which moves so many bytes beside the matrix.
template <class Step>
void run_step(const Graph& graph, Index vector_bytes, const Step& step) {
  constexpr Index threads_to_fill_gpu = 1 << 19;
  constexpr Index most_parts = SplitRows<Step>::team_size / gpu_slice;
  const Index rows = max<Index>(graph.rows(), 1);
  const Index bytes = graph.bytes(bytes_of<float>, 0) + vector_bytes;
  const int parts =
      static_cast<int>(
          min(min(graph.entries() / (4 * rows), threads_to_fill_gpu / rows), most_parts)) /
      2 * 2;
  if (!device().is_gpu || parts == 0) return for_each({graph.rows(), bytes}, WholeRows<Step>{step});
  for_each_tile({ceil_div<Index>(rows, gpu_slice), bytes, gpu_slice * parts * bytes_of<double>,
                 gpu_slice * parts},
                SplitRows<Step>{step, rows, parts});
}

}  // namespace

Multigrid::Transfer::Transfer(const Sparse& rows) : graph(rows) {
  graph.upload_to(weights, rows, value_of);
}

void Multigrid::set_smoother(Level& level, const HostMatrix& matrix) {
  level.graph = Graph(matrix.off_diagonal);
  std::vector<float> factors;
  for (int row = 0; row < matrix.rows(); ++row) {
    double sum = 0;
    double magnitudes = 0;
    for (const Coefficient& entry : matrix.off_diagonal[row]) {
      sum += entry.value;
      magnitudes += std::abs(entry.value);
    }
    factors.push_back(
        static_cast<float>(magnitudes > 0 || matrix.row_sums[row] > 0
                               ? smoothing_factor(matrix.row_sums[row], sum, magnitudes)
                               : 0));
  }
  Smoother& own = level.own;
  own.graph = &level.graph;
  own.halo = &level.halo;
  level.graph.upload_to(own.entries, matrix.off_diagonal, value_of);
  own.row_sums.assign(std::vector<float>(matrix.row_sums.begin(), matrix.row_sums.end()));
  own.factors.assign(factors);
}

Multigrid::Multigrid(const Smoother& finest, HostMatrix matrix) {
  bool is_shared = ranks::size() > 1;
  bool ignores_ghosts =
      false;  // From where coarsening slows, so that the level to gather stays small.
  for (Index finer_rows = std::numeric_limits<Index>::max();;) {
    const bool is_finest = levels_.empty();
    Level& level = levels_.emplace_back();
    const Places places{matrix.rows(), matrix.rows() + std::ssize(matrix.ghosts)};
    const Index rows = is_shared ? ranks::sum(places.owned) : places.owned;
    if (is_finest) {
      level.smoother = &finest;
    } else {
      level.x = {"multigrid values", places};
      level.b = level.x.like();
      if (is_shared) level.halo = Halo(matrix.rows(), matrix.ghosts);
      if (is_shared &&
          (rows <= most_gathered_rows || (ignores_ghosts && rows > finer_rows / 5 * 4))) {
        level.task = Level::Task::gather;
        matrix = gather_matrix(matrix, level.first_row);
        is_shared = false;
        continue;
      }
      if (rows <= most_dense_rows) {
        level.task = Level::Task::invert;
        level.inverse.assign(dense_inverse(matrix));
        return;
      }
      set_smoother(level, matrix);
    }
    // More sweeps cost little on small levels, and keep deep hierarchies as good as shallow ones.
    level.sweep_weights = sweep_weights(levels_.size() <= 2 ? 2 : 4);
    level.spare = {"multigrid values", places};
    ignores_ghosts = ignores_ghosts || rows > finer_rows / 2;
    Coarsening next = coarsen(matrix, *level.smoother->halo, ignores_ghosts);
    level.prolongation = Transfer(next.prolongation);
    level.restriction = Transfer(next.restriction);
    matrix = std::move(next.coarse);
    finer_rows = rows;
  }
}

void Multigrid::cycle(std::size_t number, Field<double>& x, const Field<double>& b) {
  const Level& level = levels_[number];
  const Index rows = b.places().owned;
  if (level.task == Level::Task::smooth) return smooth_and_descend(number, x, b);
  if (level.task == Level::Task::invert) {
    return for_each_tile({.count = rows, .bytes = 8 * rows * rows},
                         DenseProduct{level.inverse.view(), static_cast<int>(rows), b, x});
  }
  Level& whole = levels_[number + 1];
  whole.b.upload_column(0, ranks::gather(download(b.first(rows))));
  cycle(number + 1, whole.x, whole.b);
  copy(x.first(rows), whole.x.first(level.first_row + rows).sub(level.first_row, rows));
}

void Multigrid::smooth_and_descend(std::size_t number, Field<double>& x, const Field<double>& b) {
  Level& level = levels_[number];
  Level& coarse = levels_[number + 1];
  const Smoother& smoother = *level.smoother;
  const View<const float> factors = smoother.factors.view();
  const Index rows = b.places().owned;
  const Index coarse_rows = coarse.b.places().owned;
  const std::vector<double>& weights = level.sweep_weights;
  // The sweeps go to and fro, an odd number of times after the first.
  Field<double>* latest = &level.spare;
  Field<double>* next = &x;
  const auto sweep = [&](double weight) {
    smoother.halo->fill(*latest);
    run_step(*smoother.graph, 32 * rows,
             Smooth{smoother.matrix(), factors, weight, b, *latest, *next});
    std::swap(latest, next);
  };

  for_each({rows, 20 * rows}, StartSweep{factors, weights[0], b, *latest});
  std::for_each(weights.begin() + 1, weights.end(), sweep);
  smoother.halo->fill(*latest);
  run_step(*smoother.graph, 28 * rows, TakeResidual{smoother.matrix(), b, *latest, *next});
  smoother.halo->fill(*next);
  run_step(level.restriction.graph, 8 * (rows + coarse_rows),
           Restrict{level.restriction.of(*next), coarse.b});
  cycle(number + 1, coarse.x, coarse.b);
  coarse.halo.fill(coarse.x);
  run_step(level.prolongation.graph, 20 * rows + 8 * coarse_rows,
           Prolong{level.prolongation.of(coarse.x), factors, *latest});
  std::for_each(weights.rbegin(), weights.rend(), sweep);
}

}  // namespace keel::wind
