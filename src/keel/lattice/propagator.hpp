// Quark propagators in four dimensions, and the pion. Everything here is collective.
#pragma once

#include <filesystem>
#include <functional>

#include "keel/lattice/solver.hpp"

namespace keel::lattice {

/// What M is solved for: the source itself, or for a domain wall, 1 - c D of it put on the walls.
Field<Spinor> five_dimensional_source(const Hop<double>& hop, const Action& action,
                                      const Field<Spinor>& source);

/// Solves for four-dimensional sources, one to a copy. A domain-wall action takes them in at its
/// walls and reads the quark off there.
SolveReport propagate(Solver& solver, Field<Spinor>& quark, const Field<Spinor>& source);

/// Unit sources at one site. Copy i has its 1 in component `first + i`, which is 3 spin + colour.
Field<Spinor> point_sources(const Lattice& lattice, const Int4& site, int first = 0,
                            int count = 12);

/// The sum of |psi|^2 over each time slice and over the copies.
std::vector<double> slice_norms(const Field<Spinor>& psi);

struct Pion {
  std::vector<double> correlator;  ///< One value for each time slice.
  double worst_residual = 0;
  int iterations = 0;  ///< Added over the batches of sources.
  std::string path;

  /// Whether the solves' error at this time is probably below a thousandth of the correlator.
  bool is_resolved(std::size_t time) const;
};

/// The correlator from a point source at the origin. The 12 solves run together as far as memory
/// allows. With a `propagator_file`, also writes the propagator there as HDF5.
Pion measure_pion(const GaugeField& u, const Action& action, SolverOptions options = {},
                  const std::filesystem::path& propagator_file = {});

/// For each t, the m that makes C(t) / C(t + 1) that of cosh(m (t - T / 2)); NaN if none does.
std::vector<double> effective_masses(const std::vector<double>& correlator);

}  // namespace keel::lattice
