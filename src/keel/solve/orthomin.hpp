#pragma once

#include "keel/solve/cg.hpp"

namespace keel::solve {

/// p = z + beta p; q = w + beta q. Sums (q, r) and |q|^2.
template <class Vector>
struct OrthominDirection {
  Writes<Vector> p;
  Writes<Vector> q;
  Reads<Vector> z;
  Reads<Vector> w;
  Reads<Vector> r;

  template <class Place>
  KEEL_INLINE Sums operator()(const Place& at, const Scalars& s) const {
    const auto image = add_scaled(w.load(at), s.beta.re, q.load(at));
    p.store(at, add_scaled(z.load(at), s.beta.re, p.load(at)));
    q.store(at, image);
    return {{summed_dot(image, r.load(at)).re, summed_norm2(image), 0}};
  }
};

/// Vinsome's Orthomin with one earlier direction, for real systems, preconditioned from the right.
/// The residual never grows. If the operator is the identity plus a skew part, as with central
/// advection, it takes the steps of full GMRES, where BiCGStab stalls. Cg documents the members.
template <class V, class C = V>
class Orthomin {
 public:
  using Vector = V;
  using Correction = C;

  Orthomin(Vector residual, Correction correction, Operator<Vector> matrix,
           Operator<Vector> preconditioner)
      : matrix_(std::move(matrix)),
        preconditioner_(std::move(preconditioner)),
        x_(std::move(correction)),
        r_(std::move(residual)) {}

  Vector& residual() { return r_; }
  Correction& correction() { return x_; }

  void restart(Sweeper& /*sweeper*/) {
    p_.clear();
    q_.clear();
  }

  void resume(Sweeper& /*sweeper*/) {}

  void iterate(Sweeper& sweeper) {
    preconditioner_(z_, r_);
    matrix_(w_, z_);
    sweeper.run<CgBeta>(r_, 2, Products<Vector>{q_.view(), w_.view()});
    sweeper.run<CgAlpha>(
        r_, 7, OrthominDirection<Vector>{p_.view(), q_.view(), z_.view(), w_.view(), r_.view()});
    sweeper.run<CgEnd>(r_, 6, CgAdvance<V, C, V>{x_.view(), r_.view(), p_.view(), q_.view()});
  }

 private:
  Operator<Vector> matrix_;
  Operator<Vector> preconditioner_;
  Correction x_;
  Vector r_;
  Vector p_ = r_.like();
  Vector q_ = r_.like();
  Vector z_ = r_.like();
  Vector w_ = r_.like();
};

}  // namespace keel::solve
