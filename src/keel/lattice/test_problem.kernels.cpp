#include "keel/lattice/test_problem.hpp"

#include "keel/lattice/expression.hpp"

namespace keel::lattice {

KEEL_HD inline double splitmix(std::uint64_t n) {
  std::uint64_t z = (n + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
}

struct TestGenerator {
  static constexpr bool per_site = true;

  KEEL_INLINE static ColourMatrix at(const Site<double>& site) {
    Array<double, 8> p;
    for (int k = 0; k < 8; ++k) {
      p[k] = splitmix(8 * (4 * site.map.global[site.number()] + site.copy) + k);
    }
    return algebra_element(p);
  }
  void survey(Needs& /*needs*/) const {}
};

struct TestSource {
  static constexpr bool per_site = true;

  KEEL_INLINE static Spinor at(const Site<double>& site) {
    const Index first = (Index{site.copy + 1} << 40) + 24 * site.map.global[site.number()];
    return Shape<Spinor>::build([&](int k) { return splitmix(first + k); });
  }
  void survey(Needs& /*needs*/) const {}
};

KEEL_LAUNCHES GaugeField test_links(const Lattice& lattice, double eps) {
  GaugeField generator(lattice);
  generator = TestGenerator{};
  GaugeField u = unit_gauge(lattice);
  rotate_links(u, eps, generator);
  reunitarise(u);
  return u;
}

KEEL_LAUNCHES Field<Spinor> test_sources(const Lattice& lattice, int copies) {
  Field<Spinor> sources(lattice, copies);
  sources = TestSource{};
  return sources;
}

KEEL_LAUNCHES Field<Spinor> hop_by_shifts(const GaugeField& u, const Phases& phases,
                                          const Field<Spinor>& psi) {
  const GaugeField v = with_phases(u, phases);
  Field<Spinor> result(psi.lattice(), psi.copies());
  Field<Spinor> moved(psi.lattice(), psi.copies());
  for (int mu = 0; mu < 4; ++mu) {
    for (const double sign : {-1, 1}) {
      if (sign < 0) moved = v[mu] * shift(psi, mu);
      if (sign > 0) moved = shift(adjoint(v[mu]) * psi, mu, -1);
      result += -0.5 * moved;
      if (mu == 0) moved = times_gamma<0>(moved);
      if (mu == 1) moved = times_gamma<1>(moved);
      if (mu == 2) moved = times_gamma<2>(moved);
      if (mu == 3) moved = times_gamma<3>(moved);
      result += -0.5 * sign * moved;
    }
  }
  return result;
}

KEEL_LAUNCHES double norm2_of_copy(const Field<Spinor>& psi, int copy) { return norm2(psi[copy]); }

KEEL_LAUNCHES double relative_difference(const Field<Spinor>& a, const Field<Spinor>& b) {
  return std::sqrt(norm2(a - b) / norm2(b));
}

}  // namespace keel::lattice
