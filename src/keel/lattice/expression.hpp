// Site-wise arithmetic on fields. An expression computes nothing until it is assigned or summed,
// and then runs as one kernel. Use it in a *.kernels.cpp file, in a function marked KEEL_LAUNCHES.
//
//   z = a * x - y;
//   const double overlap = sum(real(trace(u[0] * shift(u[1], 0) * adjoint(w))));
#pragma once

#include "keel/lattice/evaluate.hpp"
#include "keel/lattice/gamma.hpp"
#include "keel/lattice/su3.hpp"

namespace keel::lattice {

/// A field, a part of one or an expression, but not a constant.
template <class T>
concept Varying = Node<T> || requires(const T& operand) { to_node(operand).owner; };

template <class Operation, class A>
struct Unary {
  static constexpr bool per_site = A::per_site;
  A a;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    return Operation::apply(a.at(site));
  }
  void survey(Needs& needs) const { a.survey(needs); }
};

template <class Operation, class A, class B>
struct Binary {
  static constexpr bool per_site = A::per_site || B::per_site;
  A a;
  B b;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    return Operation::apply(a.at(site), b.at(site));
  }
  void survey(Needs& needs) const {
    a.survey(needs);
    b.survey(needs);
  }
};

/// The expression whose value is `Operation::apply` of the operands' values.
template <class Operation, class A>
auto map(const A& a) {
  return Unary<Operation, NodeOf<A>>{to_node(a)};
}

template <class Operation, class A, class B>
auto map(const A& a, const B& b) {
  return Binary<Operation, NodeOf<A>, NodeOf<B>>{to_node(a), to_node(b)};
}

/// Defines a function of one expression by what it does to a site's value `x`.
#define KEEL_SITE_FUNCTION(name, Operation, formula) \
  struct Operation {                                 \
    template <class X>                               \
    KEEL_INLINE static auto apply(const X& x) {      \
      return formula;                                \
    }                                                \
  };                                                 \
  template <keel::lattice::Varying A>                \
  auto name(const A& a) {                            \
    return keel::lattice::map<Operation>(a);         \
  }

/// The same for two operands, `x` and `y`, of which one may be a constant.
#define KEEL_SITE_FUNCTION_OF_TWO(name, Operation, formula)          \
  struct Operation {                                                 \
    template <class X, class Y>                                      \
    KEEL_INLINE static auto apply(const X& x, const Y& y) {          \
      return formula;                                                \
    }                                                                \
  };                                                                 \
  template <class A, class B>                                        \
    requires(keel::lattice::Varying<A> || keel::lattice::Varying<B>) \
  auto name(const A& a, const B& b) {                                \
    return keel::lattice::map<Operation>(a, b);                      \
  }

KEEL_SITE_FUNCTION_OF_TWO(operator+, Plus, (x + y))
KEEL_SITE_FUNCTION_OF_TWO(operator-, Minus, (x - y))
KEEL_SITE_FUNCTION_OF_TWO(operator*, Times, (x * y))
KEEL_SITE_FUNCTION_OF_TWO(dot, Dot, dot(x, y))
KEEL_SITE_FUNCTION_OF_TWO(outer, Outer, outer(x, y))
KEEL_SITE_FUNCTION(operator-, Negate, -x)
KEEL_SITE_FUNCTION(adjoint, Adjoint, adjoint(x))
KEEL_SITE_FUNCTION(trace, Trace, trace(x))
KEEL_SITE_FUNCTION(real, RealPart, x.re)
KEEL_SITE_FUNCTION(imaginary, ImaginaryPart, x.im)
KEEL_SITE_FUNCTION(squared_size, SquaredSize, squared_size(x))
KEEL_SITE_FUNCTION(to_algebra, ToAlgebra, to_algebra(x))
KEEL_SITE_FUNCTION(exponential, Exponential, exponential(x))
KEEL_SITE_FUNCTION(reunitarised, Reunitarise, reunitarised(x))

template <int mu>
struct TimesGamma {
  template <class X>
  KEEL_INLINE static auto apply(const X& x) {
    return times_gamma<mu>(x);
  }
};

template <int mu, Varying A>
auto times_gamma(const A& a) {
  return map<TimesGamma<mu>>(a);
}

template <class A>
struct Shifted {
  static constexpr bool per_site = A::per_site;
  A a;
  int mu;
  int distance;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    auto there = site.step(mu, distance);
    for (int done = 1; done < abs(distance); ++done) {
      there.at = there.step(mu, distance).at;
      there.parity ^= 1;
    }
    return a.at(there);
  }
  void survey(Needs& needs) const {
    needs.shifted(mu, distance, [&] { a.survey(needs); });
  }
};

/// The value at x + distance * mu, periodically.
template <Varying A>
auto shift(const A& a, int mu, int distance = 1) {
  require(mu >= 0 && mu < 4 && distance != 0, "a shift needs a direction of 0 to 3 and a distance");
  return Shifted<NodeOf<A>>{to_node(a), mu, distance};
}

template <class A>
struct ShiftedCopies {
  static constexpr bool per_site = A::per_site;
  A a;
  int distance;
  int copies;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    return a.at(S{site.map, site.at, site.parity, (site.copy + distance) % copies});
  }
  void survey(Needs& needs) const {
    needs.shifted(4, distance, [&] { a.survey(needs); });
  }
};

/// The value of copy s + distance, periodically: a shift along the fifth dimension.
template <Varying A>
auto shift_copies(const A& a, int distance = 1) {
  Needs needs;
  to_node(a).survey(needs);
  const int copies = needs.copies();
  return ShiftedCopies<NodeOf<A>>{to_node(a), (distance % copies + copies) % copies, copies};
}

/// A site's coordinate along one direction, as a double.
struct Coordinate {
  static constexpr bool per_site = true;
  int mu;

  KEEL_INLINE double at(const Site<double>& site) const {
    Index position = site.map.global[site.number()];
    for (int nu = 0; nu < mu; ++nu) position /= site.map.extents[nu];
    return static_cast<double>(position % site.map.extents[mu]);
  }
  void survey(Needs& /*needs*/) const { require(mu >= 0 && mu < 4, "no such coordinate"); }
};

/// The sum of the squares of all reals. Collective.
template <Varying A>
double norm2(const A& a) {
  return sum(squared_size(a));
}

}  // namespace keel::lattice
