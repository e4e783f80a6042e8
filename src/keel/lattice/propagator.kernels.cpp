#include "keel/lattice/propagator.hpp"

#include "keel/lattice/expression.hpp"

namespace keel::lattice {

/// P+ of a source on the first slice, and P- of it on the last.
struct OntoWalls {
  static constexpr bool per_site = false;
  Read<Spinor> source;
  int ls;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    using R = typename S::Real;
    const int s = site.copy % ls;
    return weigh_chiralities(R(s == 0 ? 1 : 0), R(s == ls - 1 ? 1 : 0),
                             site.template load<Spinor>(source.values, site.copy / ls));
  }
  void survey(Needs& needs) const { needs.read(*source.owner, 1); }
};

/// P- of the first slice plus P+ of the last.
struct OffWalls {
  static constexpr bool per_site = false;
  Read<Spinor> solution;
  int ls;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    using R = typename S::Real;
    const auto slice = [&](int s) {
      return site.template load<Spinor>(solution.values, site.copy * ls + s);
    };
    return weigh_chiralities(R(0), R(1), slice(0)) + weigh_chiralities(R(1), R(0), slice(ls - 1));
  }
  void survey(Needs& needs) const { needs.read(*solution.owner, 1); }
};

KEEL_LAUNCHES Field<Spinor> five_dimensional_source(const Hop<double>& hop, const Action& action,
                                                    const Field<Spinor>& source) {
  Field<Spinor> psi(source.lattice(), source.copies() * action.slices());
  psi = OntoWalls{to_node(source), action.slices()};
  if (action.kind != Action::Kind::domain_wall || action.c == 0) return psi;
  // D = 4 - M5 + H
  const Fermion<double> halves[2] = {take_parity(psi, even), take_parity(psi, odd)};
  Fermion<double> half = halves[even].like();
  for (const int parity : {even, odd}) {
    hop.apply(half, parity, halves[parity ^ 1], Dagger::no, -action.c,
              {&halves[parity], 1 - action.c * (4 - action.m5)});
    put_parity(psi, parity, half);
  }
  return psi;
}

KEEL_LAUNCHES SolveReport propagate(Solver& solver, Field<Spinor>& quark,
                                    const Field<Spinor>& source) {
  const Action& action = solver.action();
  if (action.kind != Action::Kind::domain_wall) return solver.solve(quark, source);
  require(quark.copies() == source.copies(), "a quark and its source must have one shape");
  Field<Spinor> psi = five_dimensional_source(solver.dirac().hop(), action, source);
  SolveReport report = solver.solve(psi, psi);
  quark = OffWalls{to_node(psi), action.ls};
  return report;
}

KEEL_LAUNCHES std::vector<double> slice_norms(const Field<Spinor>& psi) {
  Field<double> density(psi.lattice(), psi.copies());
  density = squared_size(psi);
  return slice_sums(density);
}

}  // namespace keel::lattice
