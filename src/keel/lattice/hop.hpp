#pragma once

#include "keel/lattice/fermion.hpp"
#include "keel/lattice/gauge.hpp"

namespace keel::lattice {

inline constexpr Phases periodic{{{1, 0}, {1, 0}, {1, 0}, {1, 0}}};
inline constexpr Phases antiperiodic_in_time{{{1, 0}, {1, 0}, {1, 0}, {-1, 0}}};

enum class Dagger : bool { no, yes };

/// The links as fermions see them, and what is known about them. `field` must outlive this.
struct FermionLinks {
  /// Collective.
  FermionLinks(const GaugeField& u, const Phases& boundary_phases);

  /// Whether the links are SU(3) as closely as precision P can tell, and the phases are signs.
  template <class P>
  bool compress() const {
    return distance <= (std::is_same_v<P, double> ? 1e-14 : 1e-6);
  }

  const GaugeField& field;
  Phases phases;
  double distance;  ///< From SU(3); infinite if a phase is not 1 or -1.
};

/// The hopping term of every Wilson-like operator, with its own copy of the links:
///   H psi(x) = -1/2 sum_mu (1 - g_mu) U_mu(x) psi(x + mu) + (1 + g_mu) U_mu(x - mu)^+ psi(x - mu)
template <class P>
class Hop {
 public:
  /// Stores the links as is fastest for fields of this many copies, unless `reals` is 8, 12 or 18.
  /// Half precision needs links that compress. Collective.
  Hop(const FermionLinks& links, int copies, int reals = 0);

  int reals_per_link() const { return reals_; }

  /// out = factor * H in + addend, where `out` has this parity and `in` the other. Collective.
  void apply(Fermion<P>& out, int parity, const Fermion<P>& in, Dagger dagger = Dagger::no,
             double factor = 1, const Addend<P>& addend = {}) const;

 private:
  int reals_;
  Array<double, 4> signs_{1, 1, 1, 1};  // Of the boundaries, where the links cannot carry them.
  SiteArray<RealOf<P>> links_;
};

}  // namespace keel::lattice
