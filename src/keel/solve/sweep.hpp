// The passes over vectors that Krylov methods are made of. A pass updates the vectors, takes sums,
// and turns the sums into the method's next scalars, all on the device.
//
// A Vector holds one or more independent systems. DenseVector is the smallest example. It has
//   like()      a new vector of the same shape, holding zeros
//   clear()     sets it to zero
//   bytes()     what a pass over it moves
//   layout()    a value with `systems`, `items` (of each system) and `place(system, item)`
//   view()      a value with `load(place)` and `store(place, value)`; the const one need only load
// The loaded values have `add_scaled`, `scaled`, `summed_dot` and `summed_norm2`, as double has
// below. Vectors that are used together must accept each other's places.
#pragma once

#include <vector>

#include "keel/runtime/array.hpp"
#include "keel/runtime/complex.hpp"
#include "keel/runtime/launch.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/reduce.hpp"

namespace keel::solve {

using Coefficient = Complex<double>;

/// y + a x. A real system's coefficients have no imaginary part.
KEEL_INLINE double add_scaled(double y, double a, double x) { return y + a * x; }
KEEL_INLINE double add_scaled(double y, const Coefficient& a, double x) { return y + a.re * x; }
KEEL_INLINE double scaled(double a, double x) { return a * x; }
/// conj(x) y, summed over all that the values hold.
KEEL_INLINE Coefficient summed_dot(double x, double y) { return {x * y, 0}; }
KEEL_INLINE double summed_norm2(double x) { return x * x; }

/// a / b, or 0 if b is. A method that breaks down then makes no progress, which the driver sees.
KEEL_INLINE Coefficient quotient(const Coefficient& a, const Coefficient& b) {
  const double size = abs(b.re) + abs(b.im);
  if (size == 0) return {0, 0};
  const Coefficient unit{b.re / size, b.im / size};
  return (1 / (size * norm2(unit))) * (a * conj(unit));
}

template <class Vector>
using Reads = decltype(std::declval<const Vector&>().view());
template <class Vector>
using Writes = decltype(std::declval<Vector&>().view());

/// The state of one system.
struct Scalars {
  Coefficient alpha;
  Coefficient beta;
  Coefficient omega;
  Coefficient rho;
  double curvature;  ///< CG's (p, A p).
  double scale = 1;  ///< The method's vectors are the true ones divided by this.
  double residual2;  ///< In those units, as is the target.
  double target2 = -1;
  int iterations;

  /// A system that has reached its target rests while the others go on.
  KEEL_HD bool rests() const { return residual2 <= target2; }
};

using Sums = Array<double, 3>;

enum class Systems { working, all };

/// Calls `step(place, scalars)` on one system's share of the items, and adds up what it returns.
template <class Layout, class Step>
struct Sweep {
  static constexpr int team_size = 256;
  Layout layout;
  Step step;
  Systems systems;
  int per_tile;
  View<const Scalars> scalars;
  View<Sums> partial;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const int tile = static_cast<int>(team.tile());
    const int system = tile % layout.systems;
    const Scalars own = scalars[system];
    if (systems == Systems::working && own.rests()) return;
    const Index first = Index{tile / layout.systems} * per_tile;
    const int count = static_cast<int>(min<Index>(per_tile, layout.items - first));
    if constexpr (std::is_void_v<decltype(step(layout.place(0, 0), own))>) {
      team.for_each(count, [&](int i) { step(layout.place(system, first + i), own); });
    } else {
      Sums sums{};
      team.for_each(count,
                    [&](int i) { sums = Sum{}(sums, step(layout.place(system, first + i), own)); });
      sums = team.reduce(sums, Sum{});
      if (team.rank() == 0) partial[tile] = sums;
    }
  }
};

/// Adds each system's partial sums. Then it stores them in `totals`, or if that is empty, hands
/// them to the rule.
template <class Rule>
struct Conclude {
  static constexpr int team_size = 512;
  Systems systems;
  View<const Sums> partial;
  View<Scalars> scalars;
  View<Sums> totals;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const int count = static_cast<int>(scalars.size());
    Sums sums{};
    team.for_each(static_cast<int>(partial.size()) / count,
                  [&](int i) { sums = Sum{}(sums, partial[i * count + team.tile()]); });
    sums = team.reduce(sums, Sum{});
    if (team.rank() != 0) return;
    if (!totals.empty()) {
      totals[team.tile()] = sums;
    } else if (systems == Systems::all || !scalars[team.tile()].rests()) {
      Rule::apply(scalars[team.tile()], sums);
    }
  }
};

/// Owns the systems' scalars and queues passes. With one rank it never waits.
class Sweeper {
 public:
  explicit Sweeper(int systems)
      : scalars_("Krylov scalars", std::vector<Scalars>(systems, Scalars{})),
        partial_("Krylov sums", (most_tiles + 1) * systems) {
    zero(partial_.view());
  }

  std::vector<Scalars> read() const { return download(scalars_.view()); }
  void write(const std::vector<Scalars>& scalars) { scalars_.assign(scalars); }

  /// Queues a step that moves `passes` vectors like `shape`, then `Rule::apply(scalars, sums)`.
  template <class Rule = void, class Vector, class Step>
  void run(const Vector& shape, int passes, const Step& step, Systems systems = Systems::working) {
    const auto layout = shape.layout();
    const Index least_per_tile = device().is_gpu ? 256 : 16;
    const Index items = max<Index>(layout.items, 1);
    const Index per_tile = round_up(ceil_div(items, most_tiles), least_per_tile);
    const View<Sums> partial = partial_.view().sub(0, ceil_div(items, per_tile) * layout.systems);
    for_each_tile({.count = partial.size(), .bytes = passes * shape.bytes()},
                  Sweep<std::remove_const_t<decltype(layout)>, Step>{
                      layout, step, systems, checked_int(per_tile, "the length of a vector"),
                      scalars_.view(), partial});
    if constexpr (!std::is_void_v<Rule>) conclude<Rule>(partial, systems);
  }

 private:
  static constexpr Index most_tiles = 2048;

  template <class Rule>
  void conclude(View<Sums> partial, Systems systems) {
    const Index count = scalars_.size();
    const Tiles tiles{.count = count, .bytes = partial.size() * bytes_of<Sums>};
    if (ranks::size() > 1) {
      const View<Sums> totals = partial_.view().sub(most_tiles * count, count);
      for_each_tile(tiles, Conclude<Rule>{systems, partial, scalars_.view(), totals});
      std::vector<double> sums = download(totals.as<double>());
      ranks::sum(std::span(sums));
      upload(totals.as<double>(), sums);
      partial = totals;
    }
    for_each_tile(tiles, Conclude<Rule>{systems, partial, scalars_.view(), {}});
  }

  Buffer<Scalars> scalars_;
  Buffer<Sums> partial_;
};

/// Sums (a, b) and |a|^2.
template <class Vector, class Other = Vector>
struct Products {
  Reads<Vector> a;
  Reads<Other> b;

  template <class Place>
  KEEL_INLINE Sums operator()(const Place& at, const Scalars& /*scalars*/) const {
    const auto left = a.load(at);
    const Coefficient product = summed_dot(left, b.load(at));
    return {{product.re, product.im, summed_norm2(left)}};
  }
};

struct KeepResidual {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) { s.residual2 = sums[2]; }
};

/// The norm of each system of a vector. Collective.
template <class Vector>
std::vector<double> norms(const Vector& v) {
  Sweeper sweeper(v.layout().systems);
  sweeper.run<KeepResidual>(v, 1, Products<Vector>{v.view(), v.view()}, Systems::all);
  std::vector<double> result;
  for (const Scalars& scalars : sweeper.read()) result.push_back(std::sqrt(scalars.residual2));
  return result;
}

}  // namespace keel::solve
