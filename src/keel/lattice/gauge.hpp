// Observables of a gauge field, and the Wilson flow. Everything here is collective.
#pragma once

#include "keel/lattice/field.hpp"

namespace keel::lattice {

/// A field of unit matrices: a cold start.
GaugeField unit_gauge(const Lattice& lattice);

using Phases = Array<Complex<double>, 4>;

/// The links that fermions see: those that leave the last slice along mu are times phases[mu].
GaugeField with_phases(const GaugeField& u, const Phases& phases);

/// Takes every link back to SU(3), from which rounding lets it drift.
void reunitarise(GaugeField& u);

/// The largest distance of a link from SU(3), in the Frobenius norm; infinite if one is not finite.
double distance_from_su3(const GaugeField& u);

/// The mean of Re Tr U / 3.
double link_trace(const GaugeField& u);

/// The mean of Re Tr U_p / 3 over the sites and the six planes.
double plaquette(const GaugeField& u);

/// The mean over space of Tr / 3 of the product of the links around the time direction.
Complex<double> polyakov_loop(const GaugeField& u);

struct Plane {
  int mu;
  int nu;
};

/// Planes 0 to 2 are xy, xz and xt; 3 to 5 are their duals zt, ty and yz.
KEEL_HD constexpr Plane plane_of_strength(int plane) {
  if (plane < 3) return {0, plane + 1};
  return {(plane - 2) % 3 + 1, (plane - 1) % 3 + 1};
}

/// The clover-leaf F_mu_nu, with a copy for each plane.
Field<ColourMatrix> field_strengths(const GaugeField& u);

struct CloverObservables {
  double energy;  ///< -sum over mu < nu of Tr F^2, per site.
  double charge;  ///< The topological charge.
};
CloverObservables clover_observables(const GaugeField& u);

/// sum = keep * sum + factor * TA(U * staples), where TA projects on the algebra.
void add_plaquette_force(GaugeField& sum, double keep, double factor, const GaugeField& u);

/// U = exp(step * generator) U
void rotate_links(GaugeField& u, double step, const GaugeField& generator);

/// Integrates the Wilson flow over `time` in `steps` steps of Luescher's third-order scheme.
void wilson_flow(GaugeField& u, double time, int steps);

}  // namespace keel::lattice
