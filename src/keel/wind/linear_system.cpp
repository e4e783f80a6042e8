#include "keel/wind/linear_system.hpp"

#include <fmt/core.h>

#include "keel/wind/parallel_rows.hpp"
#include "keel/wind/pressure_kernels.hpp"

namespace keel::wind {
namespace {

/// Rounding can stop a solve short of a tight tolerance. This is as short as that may be.
constexpr double worst_rounding_floor = 1e-7;

/// The position of the largest value, or of the first that is not finite. Collective.
std::string where_largest(const Dual& dual, const Columns& field) {
  struct Peak {
    double size;
    Vec3 position;
  };
  Peak peak{-1, {}};
  Index point = 0;
  for (int c = 0; c < field.width(); ++c) {
    const std::vector<double> values = field.download_column(c);
    for (Index i = 0; i < dual.points().owned; ++i) {
      const double size = std::isnan(values[i]) ? HUGE_VAL : std::abs(values[i]);
      if (size > peak.size) std::tie(peak.size, point) = std::pair(size, i);
    }
  }

  for (int c = 0; c < 3 && peak.size >= 0; ++c) {
    peak.position[c] = dual.positions().download_column(c)[point];
  }
  return format_position(ranks::combine(peak, [](const Peak& a, const Peak& b) {
                           return b.size > a.size ? b : a;
                         }).position);
}

}  // namespace

template <class T>
LinearSystem<T>::LinearSystem(const Dual& dual)
    : residual("residual", dual.points()),
      correction("correction", dual.points()),
      dual_(dual),
      entries_("matrix", dual.links().places()),
      row_sums_("row sums", dual.points().owned) {
  zero(entries_.view());
}

template <class T>
Operator<T> LinearSystem<T>::product() const {
  return [this](Field<T>& out, const Field<T>& in) {
    dual_.halo().fill(in);
    for_each(dual_.each_row(1, 1 + 2 * width_of<T>), Multiply<T>{matrix(), in, out});
  };
}

template <class T>
void LinearSystem<T>::use_jacobi(const Operator<T>& matrix) {
  inverse_diagonal_ = {"inverse diagonal", dual_.points()};
  const Operator<T> jacobi = [this](Field<T>& out, const Field<T>& in) {
    for_each(dual_.each_point(3 * width_of<T>), ScaleRows<T>{inverse_diagonal_, in, out});
  };
  method_ = bicgstab(residual, matrix, jacobi);
  make_rival_ = [=, this] { return orthomin(residual, matrix, jacobi); };
}

/// BiCGStab is the faster for diffusion and upwinding, but fails on central advection at large
/// Courant numbers. If it is slow, Orthomin has as many products, and the better of the two goes
/// on.
template <class T>
solve::Report LinearSystem<T>::race(solve::Control control) {
  constexpr int trial_products = 100;
  const int most_iterations = control.most_iterations;
  solve::Report report{.residuals = control.reference_norms};
  // Returns the factor by which the residual changed.
  const auto run_leg = [&](const Krylov<T>& method, int iterations) {
    if (report.iterations > 0) control.starts_from_zero = false;
    control.most_iterations = iterations;
    const solve::Report before = std::exchange(report, method(correction, residual, control));
    report.iterations += before.iterations;
    return report.residuals[0] / before.residuals[0];
  };
  const auto is_done = [&] { return report.outcome == solve::Outcome::converged; };

  const double first = run_leg(method_, trial_products / 2);
  if (is_done()) return report;
  if (!rival_) rival_ = make_rival_();
  Field<T> halfway = correction.like();
  halfway.assign(correction);
  if (run_leg(rival_, trial_products) < first && !is_done()) run_leg(rival_, most_iterations);
  if (is_done()) return report;
  // BiCGStab breaks down at once from a residual on which Orthomin has stalled.
  correction.assign(halfway);
  run_leg(method_, most_iterations);
  if (!is_done() && !(report.residuals[0] <= worst_rounding_floor * control.reference_norms[0]))
    run_leg(rival_, most_iterations);
  return report;
}

template <class T>
void LinearSystem<T>::solve(Unknown unknown, double tolerance, SolveRecord& record) {
  Array<double, 2> squares =
      squares_(dual_.each_point(2 * width_of<T>), SquareTerms<T>{residual, correction});
  ranks::sum(std::span(squares.values));
  record.norm = std::sqrt(squares[0]);
  if (!std::isfinite(record.norm)) {
    throw Error(Status::solution_failed,
                fmt::format("the residual of {} is not finite at {}", unknown_names[unknown],
                            where_largest(dual_, residual)),
                divergence_remedy);
  }
  const solve::Control control{.tolerance = tolerance,
                               .reference_norms = {record.norm},
                               .most_iterations = 5000,
                               .patience = 500,
                               .iterations_per_look = 1,
                               .replay = true,
                               .starts_from_zero = squares[1] == 0};
  const solve::Report report = make_rival_ ? race(control) : method_(correction, residual, control);
  const double reached = record.norm > 0 ? report.residuals[0] / record.norm : 0;
  if (report.outcome != solve::Outcome::converged && !(reached <= worst_rounding_floor)) {
    throw Error(
        Status::solution_failed,
        fmt::format("the solve for {} did not reach the tolerance {:.3g} in {} iterations; its "
                    "residual was largest at {}",
                    unknown_names[unknown], tolerance, report.iterations,
                    where_largest(dual_, residual)),
        divergence_remedy);
  }
  ++record.solves;
  record.iterations += record.latest_iterations = report.iterations;
  record.worst_residual = max(record.worst_residual, reached);
  dual_.halo().fill(correction);
}

template class LinearSystem<double>;
template class LinearSystem<Vec3>;

Poisson::Poisson(const Dual& dual, Unknown unknown, const Field<double>& mobility)
    : dual_(dual),
      unknown_(unknown),
      mobility_(mobility),
      system_(dual),
      roles_("roles", dual.points()),
      smoother_{&dual.links(), &dual.halo()} {
  smoother_.entries.reset(dual.links().places());
  smoother_.row_sums.reset(dual.points().owned);
  smoother_.factors.reset(dual.points().owned);
  if (varies()) memory_.roles = roles_.like();
  if (!mobility.empty()) memory_.mobility = mobility.like();
}

void Poisson::assemble(const Field<double>& roles, const Field<double>& mobility) {
  for_each(
      {dual_.points().owned, dual_.links().bytes(20, 36)},
      AssembleLaplacian{dual_.view(), roles, mobility, system_.rows(), smoother_.entries.view(),
                        smoother_.row_sums.view(), smoother_.factors.view()});
}

void Poisson::build_hierarchy(const Field<double>& roles, const Field<double>& mobility) {
  assemble(roles, mobility);
  const MatrixView<double> assembled = system_.matrix();
  const std::vector<int> columns = download(assembled.pattern.columns);
  const std::vector<double> entries = download(assembled.entries);
  const std::vector<double> role_of = roles.download_column(0);
  HostMatrix matrix;
  matrix.row_sums = download(assembled.row_sums);
  matrix.ghosts = dual_.halo().ghosts();
  matrix.off_diagonal = build_rows<Coefficient>(dual_.points().owned, [&](int row, auto& kept) {
    dual_.links().for_each_place(row, [&](Index at) {
      if (role_of[row] != 0 && role_of[columns[at]] == role_of[row]) {
        kept.push_back({columns[at], entries[at]});
      } else {
        matrix.row_sums[row] -= entries[at];
      }
    });
  });
  system_.use({});
  multigrid_.emplace(smoother_, std::move(matrix));
  const Operator<double> cycle = [this](Field<double>& out, const Field<double>& in) {
    multigrid_->apply(out, in);
  };
  system_.use(unknown_ == pressure && dual_.has_open_boundary()
                  ? bicgstab(system_.residual, system_.product(), cycle)
                  : conjugate_gradients(system_.residual, system_.product(), cycle));
  ++hierarchies_built_;
}

void Poisson::solve(double tolerance, SolveRecord& record) {
  if (!multigrid_ || varies()) {
    for_each(dual_.each_point(1), AssignRoles{dual_.view(), unknown_, roles_});
    dual_.halo().fill(roles_);
  }
  // A new hierarchy costs about as much as this many iterations.
  const double worth_rebuilding = device().is_gpu ? 600 : 40;
  if (!varies()) {
    if (!multigrid_) build_hierarchy(roles_, mobility_);
  } else {
    const bool is_stale =
        memory_.first_iterations < 0 || memory_.extra_iterations > worth_rebuilding;
    if (is_stale) {
      memory_.roles.assign(roles_);
      memory_.mobility.assign(mobility_);
      memory_.first_iterations = memory_.extra_iterations = 0;
    }
    if (is_stale || !multigrid_) build_hierarchy(memory_.roles, memory_.mobility);
    assemble(roles_, mobility_);
  }
  system_.solve(unknown_, tolerance, record);
  if (!varies()) return;
  if (memory_.first_iterations == 0) memory_.first_iterations = record.latest_iterations;
  memory_.extra_iterations +=
      max(0.0, record.latest_iterations - 1.25 * memory_.first_iterations - 1);
}

}  // namespace keel::wind
