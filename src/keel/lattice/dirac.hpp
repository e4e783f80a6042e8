#pragma once

#include "keel/lattice/action.hpp"

namespace keel::lattice {

/// An action's operator M = A + H B on one gauge field, in precision P, split by parity. It copies
/// what it needs of the links. Every call is collective, and no result may be an argument too.
template <class P>
class Dirac {
 public:
  /// `sources` is the number of right-hand sides that it should be fastest for.
  Dirac(const FermionLinks& links, const Action& action, int sources = 1);

  const Hop<P>& hop() const { return hop_; }

  /// One parity of M psi, from psi's sites of the `same` parity and of the `other`.
  void apply(Fermion<P>& out, int parity, const Fermion<P>& same, const Fermion<P>& other);

  /// The Schur complement on the odd sites, M_oo - M_oe M_ee^-1 M_eo, or its adjoint.
  void schur(Fermion<P>& out, const Fermion<P>& in, Dagger dagger = Dagger::no);

  /// The Schur complement, then its adjoint.
  void normal(Fermion<P>& out, const Fermion<P>& in);

  /// The right-hand side of the odd system: b_o - M_oe M_ee^-1 b_e.
  void reduce_source(Fermion<P>& out, const Fermion<P>& b_even, const Fermion<P>& b_odd);

  /// The even sites of the solution: M_ee^-1 (b_e - M_eo x_o).
  void complete_solution(Fermion<P>& x_even, const Fermion<P>& b_even, const Fermion<P>& x_odd);

 private:
  Fermion<P>& scratch(int number, const Fermion<P>& shape);

  /// B in, which is `in` itself if B is 1, and otherwise lands in `space`.
  const Fermion<P>& weighted(const Fermion<P>& in, int space, Dagger dagger = Dagger::no);

  Action action_;
  Hop<P> hop_;
  std::unique_ptr<LocalTerms<P>> local_;
  std::optional<Fermion<P>> scratch_[3];
};

/// M psi, where psi has `action.slices()` copies for each right-hand side.
Field<Spinor> apply_dirac(const GaugeField& u, const Action& action, const Field<Spinor>& psi);

}  // namespace keel::lattice
