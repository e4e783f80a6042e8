#pragma once

#include <optional>

#include "keel/lattice/hop.hpp"

namespace keel::lattice {

/// A fermion action, in Grid's conventions. Each is M = A + H B, where H is the hopping term and A
/// and B act within a four-dimensional site.
struct Action {
  enum class Kind {
    wilson,       ///< A = 4 + m
    clover,       ///< A = 4 + m - csw / 2 sum_{mu < nu} g_mu g_nu F_mu_nu
    domain_wall,  ///< M = (b D + 1) + (c D - 1) T, with D = 4 - M5 + H. Shamir is b = 1, c = 0.
  };

  Kind kind = Kind::wilson;
  double mass = 0;
  Phases boundary = periodic;

  double csw = 0;
  std::optional<double> csw_time;  ///< For the planes that hold t, if it differs.

  int ls = 8;
  double m5 = 1.8;
  double b = 1;
  double c = 0;

  /// The copies that one right-hand side takes in a field.
  int slices() const { return kind == Kind::domain_wall ? ls : 1; }
};

/// The operators of an action that do not hop.
enum class Local { a, a_inverse, b, b_a_inverse };

template <class P>
class LocalTerms {
 public:
  virtual ~LocalTerms() = default;

  /// out = term in + addend, on one parity. `out` must not be `in`.
  virtual void apply(Fermion<P>& out, int parity, Local term, const Fermion<P>& in, Dagger dagger,
                     const Addend<P>& addend) const = 0;
};

template <class P>
std::unique_ptr<LocalTerms<P>> clover_terms(const GaugeField& u, const Action& action);

/// Those of a domain-wall action, and Wilson's as the case of one slice.
template <class P>
std::unique_ptr<LocalTerms<P>> fifth_dimension_terms(const Action& action);

}  // namespace keel::lattice
