#include "keel/lattice/hop.hpp"

#include "keel/lattice/faces.hpp"
#include "keel/lattice/fermion_view.hpp"
#include "keel/lattice/link_formats.hpp"
#include "keel/lattice/loops.hpp"

namespace keel::lattice {

template <class P, int reals>
struct StoreLinks {
  NearbyLinks u;
  Visit<Staples> visit;
  SiteView<RealOf<P>> links;

  KEEL_HD void operator()(Index index) const {
    visit(index, [&](const auto& site) {
      const auto link = u.from(site, site.copy / 2, site.copy % 2 == 0 ? 1 : -1);
      LinkFormat<P, reals>::store(links, site.number(), site.copy, link);
    });
  }
};

template <class P, int reals>
struct HopSites {
  using Real = RealOf<P>;
  static constexpr int team_size = 128;
  static constexpr int threads_per_unit = std::is_same_v<P, double> ? 384 : 512;

  FermionWriter<P> out;
  FermionReader<P> in;
  AddendView<P> addend;
  SiteView<const Real> links;
  SiteMap map;
  int parity;
  Real sign;  ///< Of gamma_mu in a forward hop.
  Real weight;
  Array<Real, 4> weight_across_boundary;

  View<const int> listed_groups;  ///< Empty for all groups.
  Walk walk;
  Index places;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    using R = Pack<Real>;
    constexpr int per_tile = team_size / width_of<R>;
    const Index first = team.tile() * per_tile;
    team.for_each(static_cast<int>(min<Index>(per_tile, places - first)), [&](int i) {
      const auto [site, copy] = walk.at<R>(first + i);
      const int group =
          listed_groups.empty() ? site / group_sites : listed_groups[site / group_sites];
      hop(Place<R>{group * group_sites + site % group_sites, copy});
    });
  }

  template <class R>
  KEEL_INLINE void hop(const Place<R>& at) const {
    using Numbers = Lanes<int, width_of<R>>;
    Array<Numbers, 8> entries;
    KEEL_UNROLL
    for (int direction = 0; direction < 8; ++direction) {
      entries[direction] = neighbour_entries<width_of<R>>(map, parity, direction, at.site);
    }
    SpinorOf<R> sum = addend.load(at);
    KEEL_UNROLL
    for (int direction = 0; direction < 8; ++direction) {
      const int mu = direction / 2;
      const R gamma_sign = direction % 2 == 0 ? sign : -sign;
      const Place<R, Numbers> there{entries[direction] & ~SiteMap::wraps, at.copy};

      const auto psi = in.load_unscaled(there);
      const auto half = project(mu, gamma_sign, psi.values);
      const auto u = LinkFormat<P, reals>::template load<R>(links, at.site, direction);
      const R factor = select(wraps<R>(entries[direction]), R(weight_across_boundary[mu]), weight);
      add_reconstructed(sum, mu, gamma_sign, factor * psi.scale, u * half);
    }
    out.store(at, sum);
  }

  template <class R, class Numbers>
  KEEL_INLINE static auto wraps(const Numbers& entry) {
    if constexpr (width_of<R> == 1) {
      return entry >= SiteMap::wraps;
    } else {
      return convert_lanes<Real>(entry & SiteMap::wraps) > 0;
    }
  }
};

namespace {

/// Calls `work` with the number of reals as an integral constant.
template <class P, class Work>
void with_format(int reals, const Work& work) {
  if constexpr (!std::is_same_v<P, Half>) {
    if (reals == 8) return work(std::integral_constant<int, 8>{});
    if (reals == 18) return work(std::integral_constant<int, 18>{});
  }
  work(std::integral_constant<int, 12>{});
}

template <class P>
int choose_format(const FermionLinks& links, int copies, int asked) {
  constexpr bool is_half = std::is_same_v<P, Half>;
  // A GPU with one right-hand side waits for memory. Otherwise decoding costs more than it saves.
  const int fastest = device().is_gpu && copies == 1 && !is_half ? 8 : 12;
  const int reals = asked != 0 ? asked : links.compress<P>() || is_half ? fastest : 18;
  if (reals != 12 && (is_half || (reals != 8 && reals != 18))) {
    throw Error(Status::bad_input, "links cannot be stored as " + std::to_string(reals) + " reals",
                "Use 8, 12 or 18; half precision has only 12.");
  }
  if (reals != 18 && !links.compress<P>()) {
    throw Error(Status::bad_input,
                "the links cannot be compressed: they are not SU(3), or a boundary phase is not 1 "
                "or -1",
                "Use 18 reals per link, in single or double precision.");
  }
  return reals;
}

}  // namespace

KEEL_LAUNCHES FermionLinks::FermionLinks(const GaugeField& u, const Phases& boundary_phases)
    : field(u), phases(boundary_phases), distance(distance_from_su3(u)) {
  for (const Complex<double>& phase : phases) {
    if (abs(phase.re) != 1 || phase.im != 0) distance = HUGE_VAL;
  }
}

template <class P>
Hop<P>::Hop(const FermionLinks& links, int copies, int reals)
    : reals_(choose_format<P>(links, copies, reals)),
      links_(links.field.lattice(), "fermion links", link_words<P>(reals_), 8, 2) {
  std::optional<GaugeField> phased;
  if (reals_ == 18) {
    phased.emplace(with_phases(links.field, links.phases));
  } else {
    for (int mu = 0; mu < 4; ++mu) signs_[mu] = links.phases[mu].re;
  }
  const GaugeField& u = phased ? *phased : links.field;
  u.storage().refresh_halo();
  const Visit<Staples> visit(*u.lattice(), 8, both_parities);
  const Index bytes = 8 * u.storage().parity_bytes() + 16 * links_.parity_bytes();
  with_format<P>(reals_, [&](auto format) {
    for_each({.count = visit.count(), .bytes = bytes},
             StoreLinks<P, decltype(format)::value>{NearbyLinks(u), visit, links_.view()});
  });
}

template <class P>
void Hop<P>::apply(Fermion<P>& out, int parity, const Fermion<P>& in, Dagger dagger, double factor,
                   const Addend<P>& addend) const {
  using Real = RealOf<P>;
  const Geometry& geometry = *links_.lattice();
  require(&out != &in && out.copies() == in.copies() && in.lattice() == links_.lattice() &&
              out.lattice() == links_.lattice(),
          "a hop needs two different fields of one shape, on the lattice of its links");
  const Index bytes = (addend.field != nullptr ? 3 : 2) * in.bytes() + 8 * links_.parity_bytes() +
                      8 * bytes_of<int> * geometry.sites();
  const Real sign = dagger == Dagger::yes ? 1 : -1;
  Array<Real, 4> across{};
  for (int mu = 0; mu < 4; ++mu) across[mu] = static_cast<Real>(-0.5 * factor * signs_[mu]);

  const auto launch = [&](View<const int> listed, Index groups) {
    const Walk walk{Divisor(in.copies())};
    with_format<P>(reals_, [&](auto format) {
      using K = HopSites<P, decltype(format)::value>;
      for_each_tile({.count = ceil_div<Index>(walk.count(groups, 1), K::team_size),
                     .bytes = bytes / geometry.groups() * groups},
                    K{.out = out.view(),
                      .in = in.view(),
                      .addend = AddendView<P>::of(addend),
                      .links = links_.view(parity),
                      .map = geometry.map(),
                      .parity = parity,
                      .sign = sign,
                      .weight = static_cast<Real>(-0.5 * factor),
                      .weight_across_boundary = across,
                      .listed_groups = listed,
                      .walk = walk,
                      .places = walk.count(groups, pack_size<Real>())});
    });
  };
  if (!geometry.is_split()) return launch({}, geometry.groups());
  send_faces(in, parity ^ 1, sign);
  launch(geometry.inner_groups(), geometry.inner_groups().size());
  receive_faces(in, parity ^ 1);
  launch(geometry.outer_groups(), geometry.outer_groups().size());
}

template class Hop<double>;
template class Hop<float>;
template class Hop<Half>;

}  // namespace keel::lattice
