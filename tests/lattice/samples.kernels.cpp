#include "lattice/samples.hpp"

#include "keel/lattice/expression.hpp"
#include "keel/lattice/fermion_view.hpp"
#include "keel/lattice/propagator.hpp"
#include "keel/solve/cg.hpp"

namespace keel::test {

KEEL_LAUNCHES Field<double> site_labels(const Lattice& lattice) {
  Field<double> labels(lattice);
  for (int mu = 3; mu >= 0; --mu) labels = 100 * labels + Coordinate{mu};
  return labels;
}

KEEL_LAUNCHES void shift_in_place(Field<double>& field, int mu, int first, int nu, int second) {
  field = shift(shift(field, mu, first), nu, second);
}

KEEL_LAUNCHES void rotate_copies(Field<double>& field, const Field<double>& weights) {
  field = weights * shift_copies(field);
}

KEEL_LAUNCHES GaugeField gauge_transformed(const GaugeField& u, const Field<ColourMatrix>& g) {
  GaugeField result(u.lattice());
  for (int mu = 0; mu < 4; ++mu) result[mu] = g * u[mu] * adjoint(shift(g, mu));
  return result;
}

KEEL_LAUNCHES Field<Spinor> gauge_transformed(const Field<Spinor>& psi,
                                              const Field<ColourMatrix>& g) {
  Field<Spinor> result = psi;
  result = g * psi;
  return result;
}

KEEL_LAUNCHES Field<Spinor> reflected(const Field<Spinor>& psi) {
  Field<Spinor> result = psi;
  for (int s = 0; s < psi.copies(); ++s) result[s] = times_gamma<gamma5>(psi[psi.copies() - 1 - s]);
  return result;
}

KEEL_LAUNCHES std::vector<int> cg_iterations(const GaugeField& u, const Action& action) {
  using Vector = Fermion<double>;
  Dirac<double> dirac({u, action.boundary}, action);
  const auto normal = [&](Vector& out, const Vector& in) { dirac.normal(out, in); };
  std::vector<int> counts;
  for (int component = 0; component < 12; ++component) {
    const Field<Spinor> b = five_dimensional_source(
        dirac.hop(), action, point_sources(u.lattice(), {0, 0, 0, 0}, component, 1));
    Vector source = take_parity(b, odd, action.slices());
    Vector x = source.like();
    dirac.reduce_source(x, take_parity(b, even, action.slices()), source);
    dirac.schur(source, x, Dagger::yes);
    x.clear();
    solve::Cg<Vector> cg(x.like(), x.like(), normal);
    counts.push_back(solve::solve(cg, normal, x, source, {.tolerance = 1e-12}).iterations);
  }
  return counts;
}

KEEL_LAUNCHES void fill_with(GaugeField& u, const ColourMatrix& value) { u = value; }

KEEL_LAUNCHES Complex<double> inner_product(const Field<Spinor>& a, const Field<Spinor>& b) {
  return sum(dot(a, b));
}

KEEL_LAUNCHES double inner_product(const GaugeField& a, const GaugeField& b) {
  return sum(dot(a, b)).re;
}

KEEL_LAUNCHES double distance(const GaugeField& a, const GaugeField& b) {
  return std::sqrt(norm2(a - b) / (4.0 * a.lattice()->volume()));
}

}  // namespace keel::test
