// The sums of small loops that actions and observables are built from, as expressions.
#pragma once

#include "keel/lattice/expression.hpp"

namespace keel::lattice {

/// The links as a node's operand, read up to one step away in any two directions.
struct NearbyLinks {
  Read<ColourMatrix> links;

  explicit NearbyLinks(const GaugeField& u) : links(to_node(u)) {}

  /// The link that leaves a site along mu, forward or backward.
  template <class S>
  KEEL_INLINE auto from(const S& site, int mu, int sign) const {
    if (sign > 0) return site.template load<ColourMatrix>(links.values, mu);
    return adjoint(site.step(mu, -1).template load<ColourMatrix>(links.values, mu));
  }

  /// The product of the links along `sign_nu` nu, then `sign_mu` mu, then back along nu.
  template <class S>
  KEEL_INLINE auto staple(const S& site, int mu, int sign_mu, int nu, int sign_nu) const {
    return from(site, nu, sign_nu) * from(site.step(nu, sign_nu), mu, sign_mu) *
           adjoint(from(site.step(mu, sign_mu), nu, sign_nu));
  }

  void survey(Needs& needs, int matrices) const {
    const auto read = [&] {
      for (int i = 0; i < matrices; ++i) needs.read(*links.owner, 1);
    };
    for (int mu = 0; mu < 4; ++mu) {
      for (const int sign : {1, -1}) needs.shifted(mu, sign, [] {});
    }
    needs.shifted(0, 1, read);
  }
};

struct Staples {
  static constexpr bool per_site = false;
  NearbyLinks u;
  int direction;  ///< Negative for that of the copy.

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    const int mu = direction < 0 ? site.copy : direction;
    auto sum = MatrixOf<typename S::Real>::zero();
    KEEL_NO_UNROLL
    for (int side = 0; side < 6; ++side) {
      sum = sum + u.staple(site, mu, 1, (mu + 1 + side / 2) % 4, side % 2 == 0 ? 1 : -1);
    }
    return adjoint(sum);
  }
  void survey(Needs& needs) const {
    u.survey(needs, direction < 0 ? 0 : 4);
    if (direction < 0) needs.shifted(0, 1, [&] { u.links.survey(needs); });
  }
};

/// The sum of the six staples that close u[mu] into plaquettes: `u[mu] * staples(u, mu)`.
inline Staples staples(const GaugeField& u, int mu) { return {NearbyLinks(u), mu}; }

/// The same for all four directions, as copies: `u * staples(u)`.
inline Staples staples(const GaugeField& u) { return {NearbyLinks(u), -1}; }

struct FieldStrength {
  static constexpr bool per_site = false;
  NearbyLinks u;
  int mu;
  int nu;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    using R = typename S::Real;
    // A leaf that turns the other way is the adjoint, which only changes its sign in q - q^+.
    auto q = MatrixOf<R>::zero();
    KEEL_NO_UNROLL
    for (int leaf = 0; leaf < 4; ++leaf) {
      const int sign_mu = leaf % 2 == 0 ? 1 : -1;
      const int sign_nu = leaf < 2 ? 1 : -1;
      const auto around = adjoint(u.staple(site, mu, sign_mu, nu, sign_nu));
      q = q + R(sign_mu * sign_nu) * (u.from(site, mu, sign_mu) * around);
    }
    return R(0.125) * (q - adjoint(q));
  }
  void survey(Needs& needs) const { u.survey(needs, 2); }
};

/// The clover-leaf F_mu_nu, anti-Hermitian and with its trace.
inline FieldStrength field_strength(const GaugeField& u, int mu, int nu) {
  return {NearbyLinks(u), mu, nu};
}

}  // namespace keel::lattice
