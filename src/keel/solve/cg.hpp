#pragma once

#include <optional>

#include "keel/solve/krylov.hpp"

namespace keel::solve {

/// p = z + beta p
template <class Vector>
struct CgDirection {
  Writes<Vector> p;
  Reads<Vector> z;

  template <class Place>
  KEEL_INLINE void operator()(const Place& at, const Scalars& s) const {
    p.store(at, add_scaled(z.load(at), s.beta.re, p.load(at)));
  }
};

/// Sums (p, r) and (p, q).
template <class Vector, class Direction>
struct CgSlope {
  Reads<Direction> p;
  Reads<Vector> q;
  Reads<Vector> r;

  template <class Place>
  KEEL_INLINE Sums operator()(const Place& at, const Scalars& /*scalars*/) const {
    const auto direction = p.load(at);
    return {{summed_dot(direction, r.load(at)).re, summed_dot(direction, q.load(at)).re, 0}};
  }
};

/// x += alpha p; r -= alpha q. Sums (q, r) and |r|^2.
template <class Vector, class Correction, class Direction>
struct CgAdvance {
  Writes<Correction> x;
  Writes<Vector> r;
  Reads<Direction> p;
  Reads<Vector> q;

  template <class Place>
  KEEL_INLINE Sums operator()(const Place& at, const Scalars& s) const {
    const auto image = q.load(at);
    const auto residual = add_scaled(r.load(at), -s.alpha.re, image);
    x.store(at, add_scaled(x.load(at), s.alpha.re, p.load(at)));
    r.store(at, residual);
    return {{summed_dot(image, residual).re, 0, summed_norm2(residual)}};
  }
};

struct CgAlpha {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) {
    s.curvature = sums[1];
    s.alpha = quotient({sums[0], 0}, {s.curvature, 0});
  }
};

struct CgBeta {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) {
    s.beta = quotient({-sums[0], 0}, {s.curvature, 0});
  }
};

struct CgEnd {
  KEEL_HD static void apply(Scalars& s, const Sums& sums) {
    CgBeta::apply(s, sums);
    s.residual2 = sums[2];
    ++s.iterations;
  }
};

/// Conjugate gradients, for a Hermitian positive operator. Each step minimises along its direction
/// and is made conjugate to the last one explicitly. In exact arithmetic that is the textbook
/// method; it also bears 16-bit rounding, replaced residuals and a preconditioner that varies.
template <class V, class C = V, class D = V>
class Cg {
 public:
  using Vector = V;
  using Correction = C;  ///< Sums the steps between two updates, so it may want more digits.
  /// What the preconditioner returns. If it is not Vector, it needs one, and `shaped_like(vector)`.
  using Direction = D;
  using Matrix = std::function<void(Vector& out, const Direction& in)>;
  using Preconditioner = std::function<void(Direction& out, const Vector& in)>;

  /// The two vectors become the method's work space.
  Cg(Vector residual, Correction correction, Matrix matrix, Preconditioner preconditioner = {})
      : matrix_(std::move(matrix)),
        preconditioner_(std::move(preconditioner)),
        x_(std::move(correction)),
        r_(std::move(residual)) {
    if (preconditioner_) z_.emplace(p_.like());
  }

  Vector& residual() { return r_; }
  Correction& correction() { return x_; }

  void restart(Sweeper& /*sweeper*/) {
    p_.clear();
    q_.clear();
    if (z_) z_->clear();
  }

  /// Goes on after the residual was replaced.
  void resume(Sweeper& sweeper) {
    if (!z_) sweeper.run<CgBeta>(r_, 2, Products<Vector>{q_.view(), r_.view()});
  }

  void iterate(Sweeper& sweeper) {
    if (z_) {
      preconditioner_(*z_, r_);
      sweeper.run<CgBeta>(r_, 2, Products<Vector, D>{q_.view(), z_->view()});
    }
    sweeper.run(r_, 3, CgDirection<D>{p_.view(), preconditioned().view()});
    matrix_(q_, p_);
    sweeper.run<CgAlpha>(r_, 3, CgSlope<V, D>{p_.view(), q_.view(), r_.view()});
    sweeper.run<CgEnd>(r_, 6, CgAdvance<V, C, D>{x_.view(), r_.view(), p_.view(), q_.view()});
  }

 private:
  static constexpr bool has_one_type = std::is_same_v<V, D>;

  Direction new_direction() const {
    if constexpr (has_one_type) {
      return r_.like();
    } else {
      return Direction::shaped_like(r_);
    }
  }

  const Direction& preconditioned() const {
    if constexpr (has_one_type) {
      if (!z_) return r_;
    }
    return *z_;
  }

  Matrix matrix_;
  Preconditioner preconditioner_;
  Correction x_;
  Vector r_;
  Direction p_ = new_direction();
  Vector q_ = r_.like();
  std::optional<Direction> z_;
};

}  // namespace keel::solve
