#include <cmath>
#include <map>

#include "keel/mesh/elliptic/iteration.hpp"
#include "keel/mesh/elliptic/iteration_vector.hpp"
#include "keel/runtime/divisor.hpp"
#include "keel/runtime/kernel.hpp"
#include "keel/solve/cg.hpp"

namespace keel::mesh {

struct Census {
  double sum;
  double sum_of_sizes;
  double largest;  ///< Per unit of volume.
};

using CombineCensus = SumsAndMaxima<Census, 2>;

struct CensusTerm {
  View<const double> values;
  View<const Location> locations;  ///< Empty if all blocks are on level 0.
  Divisor per_block;
  int dimensions;

  KEEL_HD Census operator()(Index i) const {
    const double size = abs(values[i]);
    const int level =
        locations.empty() ? 0 : locations[per_block.divide(static_cast<int>(i)).quotient].level;
    return {values[i], size, size * static_cast<double>(Index{1} << min(62, level * dimensions))};
  }
};

/// Takes `excess` of each value's size away, so that zeros stay zeros, and scales the rest.
struct Normalise {
  View<double> values;
  double excess;
  double factor;

  KEEL_HD void operator()(Index i) const {
    values[i] = factor * (values[i] - excess * abs(values[i]));
  }
};

struct Iteration::State {
  using Vector = QuadVector<double>;
  using Direction = QuadVector<float>;

  VectorLength length;
  const Equation* equation = nullptr;
  solve::Sweeper sweeper{1};
  solve::Cg<Vector, Vector, Direction> method{
      Vector(length), Vector(length),
      [this](Vector& image, const Direction& x) { equation->apply(image.values(), x.values()); },
      [this](Direction& z, const Vector& r) { equation->precondition(z.values(), r.values()); }};
  std::map<int, Replay> replays;
  Reduction<Census, CombineCensus, 1024> reduction;

  FlatShape shape;
  View<const Location> locations;
  int blocks = 0;
  Index all_blocks = 0;
  double finest_weight = 1;
  bool is_on_nodes = false;
  double scale = 0;

  int per_block() const { return is_on_nodes ? shape.nodes_per_block() : shape.cells_per_block(); }

  View<double> own_residual() {
    return method.residual().values().sub(is_on_nodes ? shape.node(0, {}) : 0,
                                          Index{blocks} * per_block());
  }

  Census census() {
    const View<double> values = own_residual();
    const Census mine =
        reduction({values.size(), 8 * values.size()},
                  CensusTerm{values, locations, Divisor(per_block()), shape.dimensions()});
    return ranks::combine(mine, CombineCensus{});
  }
};

KEEL_LAUNCHES Iteration::Iteration() : state_(std::make_unique<State>()) {}
KEEL_LAUNCHES Iteration::~Iteration() = default;

KEEL_LAUNCHES void Iteration::assign(const Mesh& mesh, const Adjacency& adjacency) {
  State& s = *state_;
  const int finest = mesh.tree().finest_level();
  s.shape = adjacency.shape(mesh.geometry().block_size);
  s.locations = finest > 0 ? adjacency.view().locations : View<const Location>();
  s.blocks = mesh.blocks();
  s.all_blocks = mesh.tree().size();
  s.finest_weight = std::ldexp(1, finest * s.shape.dimensions());
  s.replays.clear();
  // Vectors take their greatest length now, because a replay needs them to stay in place.
  cleared_residual(true);
  s.method.correction().clear();
  s.method.restart(s.sweeper);
}

KEEL_LAUNCHES View<double> Iteration::cleared_residual(bool is_on_nodes) {
  State& s = *state_;
  s.is_on_nodes = is_on_nodes;
  s.length = is_on_nodes ? VectorLength{s.shape.node(s.blocks, {}), s.shape.node_count()}
                         : VectorLength{s.shape.cell(s.blocks, {}), s.shape.cell_count()};
  s.method.residual().clear();
  return s.method.residual().values();
}

KEEL_LAUNCHES std::array<View<double>, 2> Iteration::spare_cells() {
  return {state_->method.residual().values(), state_->method.correction().values()};
}

KEEL_LAUNCHES double Iteration::residual_norm() { return state_->census().largest; }

KEEL_LAUNCHES Iteration::Solution Iteration::solution() {
  return {state_->method.correction().values(), state_->scale};
}

KEEL_LAUNCHES SolveReport Iteration::solve(const Equation& equation, const Target& target) {
  constexpr int most_iterations = 2000;
  constexpr int patience = 100;
  constexpr int between_sums = 25;
  State& s = *state_;
  s.equation = &equation;
  s.method.correction().clear();
  const Census start = s.census();
  s.scale = start.largest;
  SolveReport report{.has_converged = std::isfinite(start.sum_of_sizes),
                     .first_residual = std::isfinite(start.sum_of_sizes) ? s.scale : NAN};
  report.residual = report.first_residual;
  report.target = max(target.relative * max(target.reference, s.scale), target.absolute);
  if (!report.has_converged || s.scale <= max(max(report.target, target.noise), 1e-290))
    return report;

  const auto normalise = [&](const Census& census, double factor) {
    const View<double> residual = s.own_residual();
    const double excess = equation.is_singular ? census.sum / census.sum_of_sizes : 0;
    for_each({residual.size(), 16 * residual.size()}, Normalise{residual, excess, factor});
  };
  normalise(start, 1 / s.scale);
  s.sweeper.write({solve::Scalars{}});
  s.method.restart(s.sweeper);

  const double root_of_count = std::sqrt(static_cast<double>(s.all_blocks) * s.per_block());
  const auto iterate = [&] { s.method.iterate(s.sweeper); };
  double smallest = HUGE_VAL;
  for (int improved_at = 0;;) {
    // In a hard solve, rounding gives the residual a sum again, on which the iteration diverges.
    if (equation.is_singular && report.iterations % between_sums == between_sums - 1)
      normalise(s.census(), 1);
    ranks::size() == 1 ? s.replays[equation.key].run(iterate) : iterate();
    ++report.iterations;
    // The 2-norm comes free, and bounds the largest value from both sides.
    const double norm = s.scale * std::sqrt(s.sweeper.read()[0].residual2);
    if (norm < smallest) std::tie(smallest, improved_at) = std::pair(norm, report.iterations);
    const int wait = norm <= target.noise ? 2 : patience;
    const bool has_stalled = !std::isfinite(norm) || report.iterations - improved_at > wait ||
                             report.iterations == most_iterations;
    report.residual = norm * s.finest_weight;
    if (report.residual <= report.target) return report;
    if (!has_stalled && norm > report.target * root_of_count) continue;
    report.residual = std::isfinite(norm) ? s.scale * s.census().largest : NAN;
    if (report.residual <= report.target) return report;
    if (!has_stalled) continue;
    report.has_converged = report.residual <= target.noise * s.finest_weight;
    return report;
  }
}

}  // namespace keel::mesh
