// Expressions for the tests, which cannot compile kernels themselves.
#pragma once

#include "keel/lattice/action.hpp"
#include "keel/lattice/test_problem.hpp"

namespace keel::test {

using namespace lattice;

/// Ways to lay this run's ranks on a lattice whose extents are multiples of 4.4.4.8.
inline std::vector<Int4> splits() {
  if (ranks::size() == 2) return {{2, 1, 1, 1}, {1, 2, 1, 1}, {1, 1, 2, 1}, {1, 1, 1, 2}};
  if (ranks::size() == 4) return {{2, 2, 1, 1}, {1, 1, 2, 2}, {1, 1, 1, 4}};
  return {{1, 1, 1, ranks::size()}};
}

/// x + 100 y + 10^4 z + 10^6 t
Field<double> site_labels(const Lattice& lattice);

/// field(x) = field(x + first mu + second nu), as one expression.
void shift_in_place(Field<double>& field, int mu, int first, int nu, int second);

/// Copy s becomes `weights` times the old copy s + 1.
void rotate_copies(Field<double>& field, const Field<double>& weights);

GaugeField gauge_transformed(const GaugeField& u, const Field<ColourMatrix>& g);
Field<Spinor> gauge_transformed(const Field<Spinor>& psi, const Field<ColourMatrix>& g);

/// gamma5 psi, with the copies in reverse order.
Field<Spinor> reflected(const Field<Spinor>& psi);

/// The iterations that plain CG in double takes on the normal equations, as Grid sets them up, for
/// each of the 12 point sources.
std::vector<int> cg_iterations(const GaugeField& u, const Action& action);

void fill_with(GaugeField& u, const ColourMatrix& value);
Complex<double> inner_product(const Field<Spinor>& a, const Field<Spinor>& b);
double inner_product(const GaugeField& a, const GaugeField& b);
double distance(const GaugeField& a, const GaugeField& b);

}  // namespace keel::test
