#include "keel/lattice/expression.hpp"
#include "keel/lattice/site_random.hpp"

namespace keel::lattice {

template <class T>
struct Gaussian {
  static constexpr bool per_site = true;
  Draw draw;

  KEEL_INLINE T at(const Site<double>& site) const {
    SiteRandom random(draw, site);
    T value;
    for (Complex<double>& entry : value.entries) entry = random.gaussian();
    return value;
  }
  void survey(Needs& /*needs*/) const {}
};

KEEL_LAUNCHES void fill_gaussian(Field<Spinor>& field, const Draw& draw) {
  field = Gaussian<Spinor>{draw};
}

KEEL_LAUNCHES void fill_momenta(GaugeField& momenta, const Draw& draw) {
  // Projecting is orthogonal, so it leaves the weight exp(-|Pi|^2 / 2) on the algebra.
  momenta = std::sqrt(2.0) * to_algebra(Gaussian<ColourMatrix>{draw});
}

KEEL_LAUNCHES void fill_haar(Field<ColourMatrix>& field, const Draw& draw) {
  field = reunitarised(Gaussian<ColourMatrix>{draw});
}

KEEL_LAUNCHES double uniform(const Draw& draw) { return SiteRandom(draw, 0, 0).uniform_pair()[0]; }

}  // namespace keel::lattice
