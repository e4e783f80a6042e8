// The loop around a Krylov method: reliable updates, the tests for convergence and for stalling.
// Include it in a kernel source. sweep.hpp says what a Vector must offer.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "keel/solve/sweep.hpp"

namespace keel::solve {

/// Queues out = A in.
template <class Vector>
using Operator = std::function<void(Vector& out, const Vector& in)>;

struct Control {
  double tolerance = 1e-10;
  /// What the tolerance is relative to, for each system. By default, the norm of b.
  std::vector<double> reference_norms;
  int most_iterations = 10'000;
  /// The method has stalled when it goes this many iterations without a new smallest residual.
  int patience = std::numeric_limits<int>::max();
  /// The residual is recomputed with the exact operator when it has fallen by this factor, and
  /// always at the end. A method that works in the precision of x can leave it at 0.
  double update_factor = 0;
  /// On a GPU, the iterations between two looks at the residual.
  int iterations_per_look = 4;
  /// Set it if, on one rank, the method's operators queue the same launches each time and never
  /// wait.
  bool replay = false;
  /// Set it if x is zero, to save applying the operator to that.
  bool starts_from_zero = false;
  /// Gets, at each look, the share of the digits that the slowest system has gained.
  std::function<void(double)> show_progress;
};

enum class Outcome { converged, stalled, out_of_iterations };

struct Report {
  Outcome outcome = Outcome::converged;
  int iterations = 0;             ///< Of the slowest system.
  int updates = 0;                ///< How often the exact residual was computed after the start.
  std::vector<double> residuals;  ///< |b - A x| of the returned x, by the exact operator.
};

/// defect = b - defect
template <class Vector>
struct Defect {
  Writes<Vector> defect;
  Reads<Vector> b;

  template <class Place>
  KEEL_INLINE Sums operator()(const Place& at, const Scalars& s) const {
    const auto value = add_scaled(b.load(at), -1.0, defect.load(at));
    defect.store(at, value);
    return {{0, 0, summed_norm2(value) / (s.scale * s.scale)}};
  }
};

/// residual = defect / scale
template <class Vector, class Exact>
struct Narrow {
  Writes<Vector> residual;
  Reads<Exact> defect;

  template <class Place>
  KEEL_INLINE void operator()(const Place& at, const Scalars& s) const {
    residual.store(at, scaled(1 / s.scale, defect.load(at)));
  }
};

/// x += scale * correction
template <class Exact, class Correction>
struct Correct {
  Writes<Exact> x;
  Reads<Correction> correction;

  template <class Place>
  KEEL_INLINE void operator()(const Place& at, const Scalars& s) const {
    x.store(at, add_scaled(x.load(at), s.scale, correction.load(at)));
  }
};

/// Follows the residuals of one system on the host, and says what they call for.
class Watch {
 public:
  explicit Watch(const Scalars& start) : peak_(start.residual2), smallest_(peak_), exact_(peak_) {}

  void observe(const Scalars& now) {
    latest_ = now;
    peak_ = std::max(peak_, now.residual2);
    if (now.residual2 < smallest_) {
      smallest_ = now.residual2;
      improved_at_ = now.iterations;
    }
  }

  bool wants_update(double factor) const { return latest_.residual2 < factor * factor * peak_; }

  bool is_futile() const { return futile_updates_ >= 3; }

  bool is_lost(int patience) const {
    constexpr double runaway = 1e20;
    return !(latest_.residual2 <= runaway * exact_) || latest_.iterations - improved_at_ > patience;
  }

  /// Takes the exact residual. True if the method's own had drifted too far to keep its directions.
  bool update(const Scalars& exact) {
    const bool drifted = !exact.rests() && exact.residual2 > 4 * latest_.residual2;
    futile_updates_ = drifted && exact.residual2 > exact_ / 4 ? futile_updates_ + 1 : 0;
    if (drifted) smallest_ = std::numeric_limits<double>::infinity();
    exact_ = std::min(exact_, exact.residual2);
    peak_ = 0;
    observe(exact);
    return drifted;
  }

 private:
  Scalars latest_{};
  double peak_;
  double smallest_;
  double exact_;
  int improved_at_ = 0;
  int futile_updates_ = 0;
};

/// What a solve needs beside its method. Kept for many solves with one method, it spares them all
/// allocations and lets them share one graph.
template <class Exact>
struct Workspace {
  explicit Workspace(const Exact& shape) : sweeper(shape.layout().systems), defect(shape.like()) {}

  Sweeper sweeper;
  Exact defect;
  Replay replay;
};

/// Improves x until |b - A x| meets the tolerance, where A is `exact`. The method may hold a
/// cheaper copy of A and vectors of a lower precision. Collective.
template <class Method, class Exact>
Report solve(Method& method, const std::type_identity_t<Operator<Exact>>& exact, Exact& x,
             const Exact& b, const Control& control, Workspace<Exact>& workspace) {
  using Vector = typename Method::Vector;
  using Correction = typename Method::Correction;
  const int systems = b.layout().systems;
  Sweeper& sweeper = workspace.sweeper;
  Exact& defect = workspace.defect;
  sweeper.write(std::vector<Scalars>(systems, Scalars{}));
  const auto measure = [&](bool x_is_zero) {
    x_is_zero ? defect.clear() : exact(defect, x);
    sweeper.run<KeepResidual>(b, 3, Defect<Exact>{defect.view(), b.view()}, Systems::all);
    return sweeper.read();
  };
  const auto hand_over = [&] {
    sweeper.run(b, 2, Narrow<Vector, Exact>{method.residual().view(), defect.view()}, Systems::all);
  };

  // Scaling by the first residual keeps any b inside the range of a low precision.
  std::vector<Scalars> state = measure(control.starts_from_zero);
  const std::vector<double> references =
      control.reference_norms.empty() ? norms(b) : control.reference_norms;
  for (int i = 0; i < systems; ++i) {
    Scalars& s = state[i];
    if (s.residual2 > 0) s.scale = std::sqrt(s.residual2);
    s.residual2 /= s.scale * s.scale;
    s.target2 = std::pow(control.tolerance * references.at(i) / s.scale, 2);
  }
  sweeper.write(state);
  std::vector<Watch> watches(state.begin(), state.end());

  Report report;
  const auto all_rest = [&] {
    return std::all_of(state.begin(), state.end(), [](const Scalars& s) { return s.rests(); });
  };
  const auto note_residuals = [&] {
    report.residuals.clear();
    for (const Scalars& s : state) report.residuals.push_back(s.scale * std::sqrt(s.residual2));
  };
  note_residuals();
  if (all_rest()) return report;
  hand_over();
  method.correction().clear();
  method.restart(sweeper);

  const int batch = device().is_gpu ? control.iterations_per_look : 1;
  const auto iterate = [&] {
    for (int i = 0; i < batch; ++i) method.iterate(sweeper);
  };
  while (true) {
    control.replay&& ranks::size() == 1 ? workspace.replay.run(iterate) : iterate();
    state = sweeper.read();
    bool wants_update = all_rest();
    double progress = 1;
    for (int i = 0; i < systems; ++i) {
      report.iterations = std::max(report.iterations, state[i].iterations);
      watches[i].observe(state[i]);
      if (state[i].rests()) continue;
      progress = std::min(progress, std::log(state[i].residual2) / std::log(state[i].target2));
      if (watches[i].is_lost(control.patience)) report.outcome = Outcome::stalled;
      wants_update |= watches[i].wants_update(control.update_factor);
    }
    if (control.show_progress) control.show_progress(std::max(progress, 0.0));
    if (report.outcome == Outcome::stalled) return report;  // x stays as at the last update.
    const bool is_spent = report.iterations >= control.most_iterations;
    if (!wants_update && !is_spent) continue;

    sweeper.run(b, 3, Correct<Exact, Correction>{x.view(), method.correction().view()},
                Systems::all);
    state = measure(false);
    note_residuals();
    ++report.updates;
    if (all_rest()) return report;
    if (is_spent) {
      report.outcome = Outcome::out_of_iterations;
      return report;
    }
    bool drifted = false;
    for (int i = 0; i < systems; ++i) {
      drifted |= watches[i].update(state[i]);
      // At the floor of rounding, one iteration may seem to reach the target after every update.
      if (!state[i].rests() && watches[i].is_futile()) report.outcome = Outcome::stalled;
    }
    if (report.outcome == Outcome::stalled) return report;
    hand_over();
    method.correction().clear();
    drifted ? method.restart(sweeper) : method.resume(sweeper);
  }
}

template <class Method, class Exact>
Report solve(Method& method, const std::type_identity_t<Operator<Exact>>& exact, Exact& x,
             const Exact& b, const Control& control) {
  Workspace<Exact> workspace(b);
  return solve(method, exact, x, b, control, workspace);
}

}  // namespace keel::solve
