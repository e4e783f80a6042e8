#include "keel/lattice/heat_bath.hpp"

#include "keel/lattice/loops.hpp"
#include "keel/lattice/site_random.hpp"

namespace keel::lattice {

/// The matrix with the rows (a, b) and (-conj b, conj a).
template <class R>
struct Quaternion {
  Complex<R> a;
  Complex<R> b;

  KEEL_INLINE Quaternion times(const Quaternion& q) const {
    return {a * q.a - b * conj(q.b), a * q.b + b * conj(q.a)};
  }
};

/// In each subgroup in turn, multiplies the link by `choose(best, size)`, where `best` would give
/// the least action and Re Tr(g best^+) * size is g's part of Re Tr(g u staples).
template <class R, class Choose>
KEEL_INLINE MatrixOf<R> update_subgroups(MatrixOf<R> u, const MatrixOf<R>& staples,
                                         const Choose& choose) {
  MatrixOf<R> w = u * staples;
  KEEL_UNROLL
  for (int subgroup = 0; subgroup < 3; ++subgroup) {
    const int i = subgroup / 2;
    const int j = (subgroup + 3) / 2;
    const Complex<R> a = conj(w(i, i)) + w(j, j);
    const Complex<R> b = conj(w(j, i)) - w(i, j);
    const R length = sqrt(norm2(a) + norm2(b));
    const auto is_flat = length < 1e-100;  // Then every element is as good as any other.
    const R inverse = 1 / select(is_flat, R(1), length);
    const Quaternion<R> best{{select(is_flat, R(1), inverse * a.re), inverse * a.im}, inverse * b};
    const Quaternion<R> g = choose(best, length * 0.5);
    const auto rotate = [&](MatrixOf<R>& m) {
      KEEL_UNROLL
      for (int column = 0; column < 3; ++column) {
        const Complex<R> upper = m(i, column);
        m(i, column) = g.a * upper + g.b * m(j, column);
        m(j, column) = conj(g.a) * m(j, column) - conj(g.b) * upper;
      }
    };
    rotate(u);
    rotate(w);
  }
  return reunitarised(u);
}

struct Overrelax {
  template <class R>
  KEEL_INLINE static MatrixOf<R> apply(const MatrixOf<R>& u, const MatrixOf<R>& staples) {
    return update_subgroups(u, staples,
                            [](const Quaternion<R>& best, const R&) { return best.times(best); });
  }
};

/// An element of SU(2) with the weight exp(alpha Tr / 2).
KEEL_HD inline Quaternion<double> draw_su2(double alpha, SiteRandom& random) {
  // Half the trace has the density sqrt(1 - x^2) exp(alpha x). Either way over half the tries pass.
  double x = 1;
  for (bool rejected = true; rejected;) {
    const Array<double, 2> r = random.uniform_pair();
    if (alpha < 2) {  // Creutz
      x = alpha < 1e-100 ? 2 * r[0] - 1 : 1 + std::log1p(r[0] * std::expm1(-2 * alpha)) / alpha;
      rejected = r[1] * r[1] > 1 - x * x;
    } else {  // Kennedy and Pendleton
      const double normal = random.gaussian().re;
      x = 1 - (normal * normal - std::log(r[0])) / alpha;
      rejected = r[1] * r[1] > (1 + x) / 2;
    }
  }
  const Array<double, 2> r = random.uniform_pair();
  const double radius = sqrt(1 - x * x);
  const double height = 2 * r[0] - 1;
  return {{x, radius * height}, radius * sqrt(1 - height * height) * SiteRandom::turn(r[1])};
}

struct DrawLink {
  static constexpr bool per_site = true;
  Read<ColourMatrix> u;
  Read<ColourMatrix> staples;
  double beta;
  Draw draw;

  KEEL_INLINE ColourMatrix at(const Site<double>& site) const {
    SiteRandom random(draw, site);
    return update_subgroups(u.at(site), staples.at(site),
                            [&](const Quaternion<double>& best, double size) {
                              return draw_su2(2 * beta / 3 * size, random).times(best);
                            });
  }
  void survey(Needs& needs) const {
    u.survey(needs);
    staples.survey(needs);
  }
};

// Links of one direction and parity share no plaquette, so they are updated together.

KEEL_LAUNCHES void HeatBath::sweep(GaugeField& u, Draw draw) {
  for (int mu = 0; mu < 4; ++mu) {
    draw.use = mu;
    for (const int parity : {even, odd}) {
      staples_.on(parity) = staples(u, mu);
      u[mu].on(parity) = DrawLink{to_node(u[mu]), to_node(staples_), beta_, draw};
    }
  }
}

KEEL_LAUNCHES void HeatBath::overrelax(GaugeField& u) {
  for (int mu = 0; mu < 4; ++mu) {
    for (const int parity : {even, odd}) {
      staples_.on(parity) = staples(u, mu);
      u[mu].on(parity) = map<Overrelax>(u[mu], staples_);
    }
  }
}

}  // namespace keel::lattice
