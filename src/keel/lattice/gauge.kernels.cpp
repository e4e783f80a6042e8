#include "keel/lattice/gauge.hpp"

#include <numbers>

#include "keel/lattice/loops.hpp"

namespace keel::lattice {

struct Su3Defect {
  Read<ColourMatrix> links;
  Visit<Read<ColourMatrix>> visit;

  KEEL_HD double operator()(Index index) const {
    double largest = 0;
    visit(index, [&](const auto& site) {
      const auto u = links.at(site);
      const auto defect = squared_size(u - reunitarised(u));
      largest = all_of(is_finite(defect)) ? largest_lane(defect) : HUGE_VAL;
    });
    return largest;
  }
};

/// The sum of Re Tr U_p over the six planes.
struct Plaquettes {
  static constexpr bool per_site = false;
  NearbyLinks u;

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    typename S::Real sum = 0;
    KEEL_NO_UNROLL
    for (int plane = 0; plane < 6; ++plane) {
      const int mu = plane % 4;
      const int nu = (mu + 1 + plane / 4) % 4;
      sum += dot(u.from(site, mu, 1), u.staple(site, mu, 1, nu, 1)).re;
    }
    return sum;
  }
  void survey(Needs& needs) const { u.survey(needs, 4); }
};

/// For copy mu, the phase on the last slice along mu, and 1 elsewhere.
struct BoundaryPhase {
  static constexpr bool per_site = true;
  Phases phases;

  KEEL_INLINE Complex<double> at(const Site<double>& site) const {
    const int entry = neighbour_entries<1>(site.map, site.parity, 2 * site.copy, site.at);
    return (entry & SiteMap::wraps) != 0 ? phases[site.copy] : Complex<double>{1, 0};
  }
  void survey(Needs& /*needs*/) const {}
};

/// The product of this rank's links in time, for each of its points in space.
struct TimeLines {
  View<ColourMatrix> lines;
  SiteView<const double> links;
  View<const int> sites;

  KEEL_HD void operator()(Index point) const {
    ColourMatrix line = ColourMatrix::identity();
    for (Index at = point; at < sites.size(); at += lines.size()) {
      line = line * load_value<ColourMatrix, double>(links, sites[at], time_direction);
    }
    lines[point] = line;
  }
};

struct JoinLines {
  View<ColourMatrix> joined;
  View<const ColourMatrix> first;
  View<const ColourMatrix> second;

  KEEL_HD void operator()(Index point) const { joined[point] = first[point] * second[point]; }
};

struct LineTrace {
  View<const ColourMatrix> lines;

  KEEL_HD Array<double, 2> operator()(Index point) const {
    const Complex<double> value = trace(lines[point]);
    return {{value.re, value.im}};
  }
};

KEEL_LAUNCHES GaugeField with_phases(const GaugeField& u, const Phases& phases) {
  GaugeField phased(u.lattice());
  phased = BoundaryPhase{phases} * u;
  return phased;
}

KEEL_LAUNCHES GaugeField unit_gauge(const Lattice& lattice) {
  GaugeField u(lattice);
  u = ColourMatrix::identity();
  return u;
}

KEEL_LAUNCHES void reunitarise(GaugeField& u) { u = reunitarised(u); }

KEEL_LAUNCHES double distance_from_su3(const GaugeField& u) {
  const Visit<Read<ColourMatrix>> visit(*u.lattice(), 4, both_parities);
  auto& largest = u.lattice()->workspace<Reduction<double, Max>>();
  return std::sqrt(
      ranks::max(largest({.count = visit.count(), .bytes = 8 * u.storage().parity_bytes()},
                         Su3Defect{to_node(u), visit})));
}

KEEL_LAUNCHES double link_trace(const GaugeField& u) {
  return sum(trace(u)).re / (12.0 * u.lattice()->volume());
}

KEEL_LAUNCHES double plaquette(const GaugeField& u) {
  return sum(Plaquettes{NearbyLinks(u)}) / (18.0 * u.lattice()->volume());
}

KEEL_LAUNCHES Complex<double> polyakov_loop(const GaugeField& u) {
  const Geometry& geometry = *u.lattice();
  const int ranks_in_time = geometry.split()[time_direction];
  const Index count = geometry.sites_per_time();
  Buffer<ColourMatrix> own("Polyakov lines", count);
  for_each({.count = count, .bytes = 2 * u.storage().parity_bytes()},
           TimeLines{own.view(), u.storage().view(), geometry.in_file_order()});

  // Each round, a rank puts its own lines before those that the next rank in time has so far.
  Buffer<ColourMatrix> lines("Polyakov lines", count);
  Buffer<ColourMatrix> later("Polyakov lines", count);
  copy(lines.view(), own.view());
  const int next = ranks::size() / ranks_in_time;
  Exchange exchange;
  for (int round = 1; round < ranks_in_time; ++round) {
    exchange.start(lines.view(),
                   {{(ranks::rank() + ranks::size() - next) % ranks::size(), 0, count}},
                   later.view(), {{(ranks::rank() + next) % ranks::size(), 0, count}});
    exchange.finish();
    for_each({.count = count, .bytes = 3 * count * bytes_of<ColourMatrix>},
             JoinLines{lines.view(), own.view(), later.view()});
  }
  Array<double, 2> total = Reduction<Array<double, 2>, Sum>()(
      {.count = count, .bytes = count * bytes_of<ColourMatrix>}, LineTrace{lines.view()});
  ranks::sum(std::span(total.begin(), 2));
  return (1 / (3.0 * count * ranks::size())) * Complex<double>{total[0], total[1]};
}

KEEL_LAUNCHES Field<ColourMatrix> field_strengths(const GaugeField& u) {
  Field<ColourMatrix> f(u.lattice(), 6);
  for (int i = 0; i < 6; ++i) {
    const auto [mu, nu] = plane_of_strength(i);
    f[i] = field_strength(u, mu, nu);
  }
  return f;
}

KEEL_LAUNCHES CloverObservables clover_observables(const GaugeField& u) {
  // F is anti-Hermitian, so Tr F F' = -dot(F, F').
  const Field<ColourMatrix> f = field_strengths(u);
  double duality = 0;
  for (int i = 0; i < 3; ++i) duality += sum(dot(f[i], f[i + 3])).re;
  return {.energy = sum(dot(f, f)).re / u.lattice()->volume(),
          .charge = duality / (4 * std::numbers::pi * std::numbers::pi)};
}

KEEL_LAUNCHES void add_plaquette_force(GaugeField& sum, double keep, double factor,
                                       const GaugeField& u) {
  sum = keep * sum + factor * to_algebra(u * staples(u));
}

KEEL_LAUNCHES void rotate_links(GaugeField& u, double step, const GaugeField& generator) {
  u = exponential(step * generator) * u;
}

KEEL_LAUNCHES void wilson_flow(GaugeField& u, double time, int steps) {
  // With Z = -TA(U staples), the exponents are Z0/4, 8/9 Z1 - 17/36 Z0 and 3/4 Z2 minus the second.
  constexpr double keep[3] = {0, -17.0 / 9, -1};
  constexpr double weight[3] = {1.0 / 4, 8.0 / 9, 3.0 / 4};
  GaugeField exponent(u.lattice());
  for (int stage = 0; stage < 3 * steps; ++stage) {
    add_plaquette_force(exponent, keep[stage % 3], -weight[stage % 3], u);
    rotate_links(u, time / steps, exponent);
  }
}

}  // namespace keel::lattice
