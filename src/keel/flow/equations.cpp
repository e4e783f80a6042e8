#include "keel/flow/equations.hpp"

#include <fmt/core.h>

namespace keel::flow {

void Equations::assign() {
  multigrid_.assign(grid_.mesh(), grid_.adjacency());
  iteration_.assign(grid_.mesh(), grid_.adjacency());
}

mesh::Iteration::Solution Equations::solve(const Naming& naming, const mesh::Equation& equation,
                                           const mesh::Target& target) {
  const mesh::SolveReport report = iteration_.solve(equation, target);
  SolveCount& count = counts_[naming.name];
  ++count.solves;
  count.iterations += report.iterations;
  if (report.has_converged) return iteration_.solution();
  const double volume = grid_.geometry().cell_volume(0);
  throw Error(Status::solution_failed,
              fmt::format("the {} did not converge {}: in {} iterations its residual went from "
                          "{:.3e} to {:.3e}, and should reach {:.3e}",
                          naming.name, occasion_, report.iterations, report.first_residual / volume,
                          report.residual / volume, report.target / volume),
              std::isfinite(report.first_residual)
                  ? fmt::format("{}, or raise {}.", naming.remedy, naming.key)
                  : "The solution has blown up. Lower ns.cfl or ns.fixed_dt.");
}

mesh::Iteration::Solution Equations::solve(const Naming& naming,
                                           const mesh::CellOperator& couplings, int number,
                                           bool is_singular, const mesh::Target& target) {
  constexpr int most_grids = 64;
  const mesh::Equation equation{
      .is_singular = is_singular,
      .key = number * most_grids + couplings.depth,
      .apply = [&](View<double> image, View<float> x) { multigrid_.apply(couplings, image, x); },
      .precondition = [&](View<float> z,
                          View<const double> r) { multigrid_.precondition(couplings, z, r); }};
  return solve(naming, equation, target);
}

}  // namespace keel::flow
