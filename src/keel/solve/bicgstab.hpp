#pragma once

#include <optional>

#include "keel/solve/krylov.hpp"

namespace keel::solve {

/// shadow = r. Sums |r|^2.
template <class Vector>
struct BicgStart {
  Writes<Vector> shadow;
  Reads<Vector> r;

  template <class Place>
  KEEL_INLINE Sums operator()(const Place& at, const Scalars& /*scalars*/) const {
    const auto residual = r.load(at);
    shadow.store(at, residual);
    return {{summed_norm2(residual), 0, 0}};
  }
};

/// p = r + beta (p - omega v), where `beta` still lacks the factor rho.
template <class Vector>
struct BicgDirection {
  Writes<Vector> p;
  Reads<Vector> r;
  Reads<Vector> v;

  template <class Place>
  KEEL_INLINE void operator()(const Place& at, const Scalars& s) const {
    const auto previous = add_scaled(p.load(at), -s.omega, v.load(at));
    p.store(at, add_scaled(r.load(at), s.beta * s.rho, previous));
  }
};

/// r -= alpha v
template <class Vector>
struct BicgHalfStep {
  Writes<Vector> r;
  Reads<Vector> v;

  template <class Place>
  KEEL_INLINE void operator()(const Place& at, const Scalars& s) const {
    r.store(at, add_scaled(r.load(at), -s.alpha, v.load(at)));
  }
};

/// x += alpha first + omega second; r -= omega t. Sums (shadow, r) and |r|^2.
template <class Vector, class Correction>
struct BicgAdvance {
  Writes<Correction> x;
  Writes<Vector> r;
  Reads<Vector> first;
  Reads<Vector> second;
  Reads<Vector> t;
  Reads<Vector> shadow;

  template <class Place>
  KEEL_INLINE Sums operator()(const Place& at, const Scalars& s) const {
    const auto halfway = add_scaled(x.load(at), s.alpha, first.load(at));
    x.store(at, add_scaled(halfway, s.omega, second.load(at)));
    const auto residual = add_scaled(r.load(at), -s.omega, t.load(at));
    const Coefficient rho = summed_dot(shadow.load(at), residual);
    r.store(at, residual);
    return {{rho.re, rho.im, summed_norm2(residual)}};
  }
};

struct BicgRho {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) { s.rho = {sums[0], sums[1]}; }
};

struct BicgAlpha {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) {
    s.alpha = quotient(s.rho, {sums[0], sums[1]});
  }
};

struct BicgOmega {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) {
    s.omega = quotient({sums[0], sums[1]}, {sums[2], 0});
  }
};

struct BicgEnd {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) {
    s.beta = quotient(s.alpha, s.omega * s.rho);
    BicgRho::apply(s, sums);
    s.residual2 = sums[2];
    ++s.iterations;
  }
};

/// Van der Vorst's stabilised biconjugate gradients, preconditioned from the right. It needs no
/// symmetry and no adjoint, but can stall if the spectrum surrounds the origin. Cg documents the
/// members.
template <class V, class C = V>
class BiCgStab {
 public:
  using Vector = V;
  using Correction = C;

  BiCgStab(Vector residual, Correction correction, Operator<Vector> matrix,
           Operator<Vector> preconditioner = {})
      : matrix_(std::move(matrix)),
        preconditioner_(std::move(preconditioner)),
        x_(std::move(correction)),
        r_(std::move(residual)) {
    if (!preconditioner_) return;
    first_.emplace(r_.like());
    second_.emplace(r_.like());
  }

  Vector& residual() { return r_; }
  Correction& correction() { return x_; }

  void restart(Sweeper& sweeper) {
    p_.clear();
    v_.clear();
    sweeper.run<BicgRho>(r_, 2, BicgStart<Vector>{shadow_.view(), r_.view()});
  }

  void resume(Sweeper& sweeper) {
    sweeper.run<BicgRho>(r_, 2, Products<Vector>{shadow_.view(), r_.view()});
  }

  void iterate(Sweeper& sweeper) {
    sweeper.run(r_, 4, BicgDirection<Vector>{p_.view(), r_.view(), v_.view()});
    const Vector& first = preconditioned(p_, first_);
    matrix_(v_, first);
    sweeper.run<BicgAlpha>(r_, 2, Products<Vector>{shadow_.view(), v_.view()});
    sweeper.run(r_, 3, BicgHalfStep<Vector>{r_.view(), v_.view()});
    const Vector& second = preconditioned(r_, second_);
    matrix_(t_, second);
    sweeper.run<BicgOmega>(r_, 2, Products<Vector>{t_.view(), r_.view()});
    sweeper.run<BicgEnd>(r_, 7,
                         BicgAdvance<V, C>{x_.view(), r_.view(), first.view(), second.view(),
                                           t_.view(), shadow_.view()});
  }

 private:
  const Vector& preconditioned(Vector& plain, std::optional<Vector>& result) {
    if (result) preconditioner_(*result, plain);
    return result ? *result : plain;
  }

  Operator<Vector> matrix_;
  Operator<Vector> preconditioner_;
  Correction x_;
  Vector r_;
  Vector shadow_ = r_.like();
  Vector p_ = r_.like();
  Vector v_ = r_.like();
  Vector t_ = r_.like();
  std::optional<Vector> first_;
  std::optional<Vector> second_;
};

}  // namespace keel::solve
