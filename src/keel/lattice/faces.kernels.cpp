#include "keel/lattice/faces.hpp"

#include "keel/lattice/fermion_view.hpp"
#include "keel/lattice/gamma.hpp"
#include "keel/lattice/post.hpp"

namespace keel::lattice {

template <class P>
struct ProjectFaces {
  FermionView<P, RealOf<P>, 2> message;
  FermionReader<P> field;
  View<const int> sites;
  View<const int> directions;
  RealOf<P> sign;
  Walk walk;

  KEEL_HD void operator()(Index index) const {
    using R = Pack<RealOf<P>>;
    using Numbers = Lanes<int, width_of<R>>;
    const auto [slot, copy] = walk.at<R>(index);
    const int direction = directions[slot / group_sites];
    const Place<R, Numbers> from{
        *reinterpret_cast<const Numbers*>(sites.address(slot, width_of<R>)), copy};
    const R gamma_sign = direction % 2 == 0 ? sign : -sign;
    message.store(Place<R>{slot, copy}, project_along(direction / 2, gamma_sign, field.load(from)));
  }
};

/// A spinor whose lower two spins are zero is its own projection.
template <class P>
struct FillFaces {
  SiteView<RealOf<P>> field;
  SiteView<const RealOf<P>> message;
  int first_ghost;
  Walk walk;

  KEEL_HD void operator()(Index index) const {
    using R = Pack<RealOf<P>>;
    constexpr int count = spinor_words<P, 2>;
    const auto [slot, copy] = walk.at<R>(index);
    const auto upper = load_words<count, width_of<R>>(message, slot, copy);
    constexpr bool is_fixed = std::is_same_v<P, Half>;
    Words<RealOf<P>, width_of<R>, spinor_words<P>> words;
    R zero = 0;
    if constexpr (is_fixed) zero = pack_pair(zero, zero, zero);
    for_each_number<spinor_words<P>>(
        [&](int i) { words[i] = i < count - (is_fixed ? 1 : 0) ? upper[i] : zero; });
    if constexpr (is_fixed) words[spinor_words<P> - 1] = upper[count - 1];
    store_words(field, first_ghost + slot, copy, words);
  }
};

namespace {

template <class P>
Indices work_on(const Fermion<P>& field, const Walk& walk, Index sites) {
  constexpr Index site_bytes = (spinor_words<P> + spinor_words<P, 2>)*bytes_of<RealOf<P>>;
  return {.count = walk.count(sites / group_sites, pack_size<RealOf<P>>()),
          .bytes = sites * field.copies() * site_bytes};
}

}  // namespace

template <class P>
void send_faces(const Fermion<P>& field, int parity, RealOf<P> sign) {
  const FacePlan& plan = field.lattice()->faces(parity);
  Post& post = Post::of(*field.lattice());
  const int copies = field.copies();
  const auto message = post.outgoing<RealOf<P>>(plan.sent.size(), copies * spinor_words<P, 2>);
  const Walk walk{Divisor(copies)};
  for_each(
      work_on(field, walk, plan.sent.size()),
      ProjectFaces<P>{
          {{message, copies}}, field.view(), plan.sent.view(), plan.directions.view(), sign, walk});
  post.start(plan.sends, plan.receives);
}

template <class P>
void receive_faces(const Fermion<P>& field, int parity) {
  const Geometry& geometry = *field.lattice();
  const View<const RealOf<P>> message = Post::of(geometry).finish<RealOf<P>>();
  const Walk walk{Divisor(field.copies())};
  for_each(work_on(field, walk, geometry.faces(parity).ghosts),
           FillFaces<P>{field.storage().borrow_ghosts(),
                        {message, field.copies()},
                        geometry.groups() * group_sites,
                        walk});
}

template void send_faces(const Fermion<double>&, int, double);
template void send_faces(const Fermion<float>&, int, float);
template void send_faces(const Fermion<Half>&, int, float);
template void receive_faces(const Fermion<double>&, int);
template void receive_faces(const Fermion<float>&, int);
template void receive_faces(const Fermion<Half>&, int);

}  // namespace keel::lattice
