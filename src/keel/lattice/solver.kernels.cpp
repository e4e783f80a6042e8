#include "keel/lattice/solver.hpp"

#include <sstream>

#include "keel/lattice/fermion_view.hpp"
#include "keel/solve/bicgstab.hpp"
#include "keel/solve/cg.hpp"

namespace keel::lattice {

template <class To, class From>
struct ConvertFermion {
  FermionWriter<To> to;
  FermionReader<From> from;
  Walk walk;
  double factor;

  KEEL_HD void operator()(Index index) const {
    const auto [site, copy] = walk.at<Pack<double>>(index);
    const Place<Pack<double>> at{site, copy};
    to.store(at, scaled(factor, from.load(at)));
  }
};

template <class To, class From>
void convert(Fermion<To>& to, const Fermion<From>& from, double factor) {
  require(to.lattice() == from.lattice() && to.copies() == from.copies(),
          "conversion between fields of different shapes");
  const Walk walk{Divisor(from.copies())};
  for_each({.count = walk.count(from.lattice()->groups(), pack_size<double>()),
            .bytes = to.bytes() + from.bytes()},
           ConvertFermion<To, From>{to.view(), from.view(), walk, factor});
}

template void convert(Fermion<double>&, const Fermion<double>&, double);
template void convert(Fermion<double>&, const Fermion<float>&, double);
template void convert(Fermion<double>&, const Fermion<Half>&, double);
template void convert(Fermion<float>&, const Fermion<double>&, double);
template void convert(Fermion<Half>&, const Fermion<double>&, double);

/// One call of Solver::solve().
class SolveInProgress {
 public:
  using Vector = Fermion<double>;

  SolveInProgress(Solver& solver, const Field<Spinor>& b)
      : solver_(solver),
        b_{take_parity(b, even, solver.action_.slices()),
           take_parity(b, odd, solver.action_.slices())},
        x_{b_[even].like(), b_[odd].like()},
        reduced_(b_[odd].like()),
        sizes_(solve::norms(b_[even])) {
    const std::vector<double> odd_sizes = solve::norms(b_[odd]);
    for (std::size_t i = 0; i < sizes_.size(); ++i) sizes_[i] = std::hypot(sizes_[i], odd_sizes[i]);
    solver.exact_.reduce_source(reduced_, b_[even], b_[odd]);
  }

  SolveReport run(Field<Spinor>& x) {
    auto& ladder = solver_.ladder_;
    while (!climb(ladder.front())) {
      if (ladder.size() == 1 || budget() <= 0) throw failure();
      ladder.erase(ladder.begin());
      if (report_.worst_residual() < 1) continue;
      x_[odd].clear();
      x_is_zero_ = true;
    }
    for (const int parity : {even, odd}) put_parity(x, parity, x_[parity]);
    return report_;
  }

 private:
  int budget() const { return solver_.options_.most_iterations - report_.iterations; }

  /// Whether this method, in this precision, reaches the tolerance.
  bool climb(const Solver::Rung& rung) {
    const bool is_cg = rung.method == Method::cg;
    const char* const precision = rung.precision == Precision::half     ? "half"
                                  : rung.precision == Precision::single ? "single"
                                                                        : "double";
    report_.path += std::string(report_.path.empty() ? "" : ", then ") +
                    (is_cg ? "CG in " : "BiCGStab in ") + precision + " precision";

    // The odd system's residual is that of M x = b. That of its normal equations is only a guide.
    solve::Control control{.tolerance = solver_.options_.tolerance,
                           .replay = true,
                           .show_progress = solver_.options_.show_progress};
    std::optional<Vector> normal_source;
    if (is_cg) {
      solver_.exact_.schur(normal_source.emplace(reduced_.like()), reduced_, Dagger::yes);
      control.reference_norms = solve::norms(*normal_source);
      const std::vector<double> reduced_sizes = solve::norms(reduced_);
      for (std::size_t i = 0; i < sizes_.size(); ++i) {
        if (reduced_sizes[i] > 0) control.reference_norms[i] *= 0.25 * sizes_[i] / reduced_sizes[i];
      }
    } else {
      for (const double size : sizes_) control.reference_norms.push_back(0.99 * size);
      // BiCGStab's residual wanders, but on a spectrum that suits it, not for this long.
      if (solver_.ladder_.size() > 1) control.patience = 200;
    }

    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds; ++round) {
      control.most_iterations = budget();
      control.starts_from_zero = std::exchange(x_is_zero_, false);
      const solve::Report inner = iterate(rung, is_cg ? *normal_source : reduced_, control);
      report_.iterations += inner.iterations;
      report_.updates += inner.updates;
      check_solution();
      if (report_.worst_residual() <= control.tolerance) return true;
      if (inner.outcome != solve::Outcome::converged) return false;
      for (std::size_t i = 0; i < sizes_.size(); ++i) {
        if (report_.residuals[i] <= control.tolerance) continue;
        control.reference_norms[i] = 0.5 * inner.residuals[i] / report_.residuals[i];
      }
    }
    return false;
  }

  solve::Report iterate(const Solver::Rung& rung, const Vector& source, solve::Control control) {
    const auto prepared = [&](auto& dirac) -> auto& {
      if (!dirac) dirac.emplace(solver_.links_, solver_.action_, solver_.sources_);
      return *dirac;
    };
    if (rung.precision == Precision::half) {
      control.update_factor = rung.method == Method::cg ? 0.1 : 0.02;
      return iterate_in(prepared(solver_.half_), rung.method, source, control);
    }
    if (rung.precision == Precision::single) {
      control.update_factor = rung.method == Method::cg ? 1e-2 : 1e-3;
      return iterate_in(prepared(solver_.single_), rung.method, source, control);
    }
    return iterate_in(solver_.exact_, rung.method, source, control);
  }

  template <class P>
  solve::Report iterate_in(Dirac<P>& dirac, Method method, const Vector& source,
                           const solve::Control& control) {
    using Low = Fermion<P>;
    using Correction = Fermion<RealOf<P>>;  // 16 bits would lose the small late steps.
    if (method == Method::cg) {
      solve::Cg<Low, Correction> cg(source.like<P>(), source.like<RealOf<P>>(),
                                    [&](Low& out, const Low& in) { dirac.normal(out, in); });
      const auto exact = [&](Vector& out, const Vector& in) { solver_.exact_.normal(out, in); };
      return solve::solve(cg, exact, x_[odd], source, control);
    }
    solve::BiCgStab<Low, Correction> bicgstab(
        source.like<P>(), source.like<RealOf<P>>(),
        [&](Low& out, const Low& in) { dirac.schur(out, in); });
    const auto exact = [&](Vector& out, const Vector& in) { solver_.exact_.schur(out, in); };
    return solve::solve(bicgstab, exact, x_[odd], source, control);
  }

  /// Completes x, and measures M x - b on both parities.
  void check_solution() {
    solver_.exact_.complete_solution(x_[even], b_[even], x_[odd]);
    Vector image = reduced_.like();
    solve::Sweeper sweeper(image.systems());
    report_.residuals.assign(sizes_.size(), 0);
    for (const int parity : {even, odd}) {
      solver_.exact_.apply(image, parity, x_[parity], x_[parity ^ 1]);
      sweeper.run<solve::KeepResidual>(
          image, 3, solve::Defect<Vector>{image.view(), b_[parity].view()}, solve::Systems::all);
      const std::vector<solve::Scalars> sums = sweeper.read();
      for (std::size_t i = 0; i < sizes_.size(); ++i) {
        if (sums[i].residual2 == 0) continue;
        report_.residuals[i] =
            std::hypot(report_.residuals[i], std::sqrt(sums[i].residual2) / sizes_[i]);
      }
    }
  }

  Error failure() const {
    std::ostringstream cause;
    cause << "the Dirac solve did not converge: after " << report_.iterations << " iterations ("
          << report_.path << "), |M x - b| / |b| is " << report_.worst_residual()
          << " and the tolerance is " << solver_.options_.tolerance;
    return {Status::solution_failed, cause.str(),
            budget() <= 0 ? "Raise --max-iterations, or use a heavier mass."
                          : "Use a looser --tolerance, or a mass further from the critical one."};
  }

  Solver& solver_;
  Vector b_[2];
  Vector x_[2];
  Vector reduced_;
  std::vector<double> sizes_;
  bool x_is_zero_ = true;
  SolveReport report_;
};

KEEL_LAUNCHES double SolveReport::worst_residual() const {
  double worst = 0;
  for (const double residual : residuals) {
    worst = std::isnan(residual) ? HUGE_VAL : max(worst, residual);
  }
  return worst;
}

KEEL_LAUNCHES Solver::Solver(const GaugeField& u, const Action& action,
                             const SolverOptions& options, int sources)
    : action_(action),
      options_(options),
      sources_(sources),
      u_(std::make_unique<GaugeField>(u)),
      links_(*u_, action.boundary),
      exact_(links_, action, sources) {
  Precision lowest = std::max(options.precision, Precision::half);
  if (lowest == Precision::half && !links_.compress<Half>()) lowest = Precision::single;

  const auto add = [&](Method method, Precision from, Precision to) {
    for (const Precision precision : {Precision::half, Precision::single, Precision::full}) {
      if (precision >= from && precision <= to) ladder_.push_back({method, precision});
    }
  };
  if (options.method != Method::automatic) {
    add(options.method, lowest, Precision::full);
  } else if (action.kind == Action::Kind::domain_wall) {
    add(Method::cg, lowest, Precision::full);
  } else {
    const Precision sturdy = std::max(lowest, Precision::single);
    add(Method::bicgstab, lowest, sturdy);
    add(Method::cg, sturdy, Precision::full);
  }
}

KEEL_LAUNCHES SolveReport Solver::solve(Field<Spinor>& x, const Field<Spinor>& b) {
  require(x.lattice() == b.lattice() && x.copies() == b.copies(),
          "a solution and its source must have one shape");
  return SolveInProgress(*this, b).run(x);
}

}  // namespace keel::lattice
