#include "keel/lattice/dirac.hpp"

#include <fmt/core.h>

namespace keel::lattice {
namespace {

Action checked(const Action& action) {
  constexpr int most_slices = 256;
  if (action.slices() < 1 || action.slices() > most_slices) {
    throw Error(Status::bad_input, fmt::format("Ls is {}", action.ls),
                fmt::format("Use from 1 to {} slices.", most_slices));
  }
  return action;
}

}  // namespace

template <class P>
Dirac<P>::Dirac(const FermionLinks& links, const Action& action, int sources)
    : action_(checked(action)),
      hop_(links, sources * action.slices()),
      local_(action.kind == Action::Kind::clover ? clover_terms<P>(links.field, action)
                                                 : fifth_dimension_terms<P>(action)) {}

template <class P>
Fermion<P>& Dirac<P>::scratch(int number, const Fermion<P>& shape) {
  require(shape.slices() == action_.slices(), "a field's fifth dimension is not its action's");
  std::optional<Fermion<P>>& field = scratch_[number];
  if (!field || field->copies() != shape.copies()) field.emplace(shape.like());
  return *field;
}

template <class P>
const Fermion<P>& Dirac<P>::weighted(const Fermion<P>& in, int space, Dagger dagger) {
  const bool is_one =
      action_.kind != Action::Kind::domain_wall || (action_.b == 1 && action_.c == 0);
  if (!is_one) local_->apply(scratch(space, in), even, Local::b, in, dagger, {});
  return is_one ? in : *scratch_[space];
}

template <class P>
void Dirac<P>::apply(Fermion<P>& out, int parity, const Fermion<P>& same, const Fermion<P>& other) {
  Fermion<P>& hopped = scratch(0, same);
  hop_.apply(hopped, parity, weighted(other, 1));
  local_->apply(out, parity, Local::a, same, Dagger::no, {&hopped});
}

template <class P>
void Dirac<P>::schur(Fermion<P>& out, const Fermion<P>& in, Dagger dagger) {
  Fermion<P>& first = scratch(0, in);
  if (action_.kind == Action::Kind::wilson) {
    // A is a number, so the two hops do everything.
    const double a = 4 + action_.mass;
    hop_.apply(first, even, in, dagger);
    return hop_.apply(out, odd, first, dagger, -1 / a, {&in, a});
  }
  // A - H B A^-1 H B. A and B commute, so the adjoint only moves the last B to the front.
  Fermion<P>& second = scratch(1, in);
  const bool is_adjoint = dagger == Dagger::yes;
  hop_.apply(first, even, is_adjoint ? in : weighted(in, 1), dagger);
  local_->apply(second, even, Local::b_a_inverse, first, dagger, {});
  hop_.apply(first, odd, second, dagger);
  const Fermion<P>& hopped = is_adjoint ? weighted(first, 1, dagger) : first;
  local_->apply(out, odd, Local::a, in, dagger, {&hopped, -1});
}

template <class P>
void Dirac<P>::normal(Fermion<P>& out, const Fermion<P>& in) {
  Fermion<P>& image = scratch(2, in);
  schur(image, in);
  schur(out, image, Dagger::yes);
}

template <class P>
void Dirac<P>::reduce_source(Fermion<P>& out, const Fermion<P>& b_even, const Fermion<P>& b_odd) {
  Fermion<P>& divided = scratch(0, b_even);
  local_->apply(divided, even, Local::b_a_inverse, b_even, Dagger::no, {});
  hop_.apply(out, odd, divided, Dagger::no, -1, {&b_odd});
}

template <class P>
void Dirac<P>::complete_solution(Fermion<P>& x_even, const Fermion<P>& b_even,
                                 const Fermion<P>& x_odd) {
  Fermion<P>& remainder = scratch(0, b_even);
  hop_.apply(remainder, even, weighted(x_odd, 1), Dagger::no, -1, {&b_even});
  local_->apply(x_even, even, Local::a_inverse, remainder, Dagger::no, {});
}

template class Dirac<double>;
template class Dirac<float>;
template class Dirac<Half>;

Field<Spinor> apply_dirac(const GaugeField& u, const Action& action, const Field<Spinor>& psi) {
  Dirac<double> dirac({u, action.boundary}, action, psi.copies() / checked(action).slices());
  const Fermion<double> halves[2] = {take_parity(psi, even, action.slices()),
                                     take_parity(psi, odd, action.slices())};
  Fermion<double> half = halves[even].like();
  Field<Spinor> result(psi.lattice(), psi.copies());
  for (const int parity : {even, odd}) {
    dirac.apply(half, parity, halves[parity], halves[parity ^ 1]);
    put_parity(result, parity, half);
  }
  return result;
}

}  // namespace keel::lattice
