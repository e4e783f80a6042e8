#include <bit>

#include "keel/lattice/action.hpp"
#include "keel/lattice/fermion_view.hpp"

namespace keel::lattice {

/// (plain + shifted T) / (1 - ratio T), where T moves P+ up a slice and P- down, with the factor
/// `wall` between the last slice and the first. The adjoint moves them the other way.
template <class Real>
struct SliceTerm {
  Real plain;
  Real shifted;
  Real ratio;
  Real wall;
  Real closure;  ///< wall / (1 - wall ratio^Ls)
};

/// out = term in + addend, for a term whose ratio is 0.
template <class P>
struct MixSlices {
  using Real = RealOf<P>;
  FermionWriter<P> out;
  FermionReader<P> in;
  AddendView<P> addend;
  Walk walk;
  Divisor slices;
  SliceTerm<Real> term;
  int rise;  ///< Of P+ under T.

  KEEL_HD void operator()(Index index) const {
    using R = Pack<Real>;
    const auto [site, copy] = walk.at<R>(index);
    SpinorOf<R> sum =
        addend.load(Place<R>{site, copy}) + R(term.plain) * in.load(Place<R>{site, copy});
    if (term.shifted != 0) {
      const int ls = slices.value();
      const int s = slices.divide(copy).remainder;
      KEEL_UNROLL
      for (int chirality = 0; chirality < 2; ++chirality) {
        const int from = chirality == 0 ? s - rise : s + rise;
        const int wrapped = from < 0 ? ls - 1 : from == ls ? 0 : from;
        const R factor = wrapped == from ? term.shifted : term.shifted * term.wall;
        const SpinorOf<R> psi = in.load(Place<R>{site, copy - s + wrapped});
        KEEL_UNROLL
        for (int i = 6 * chirality; i < 6 * chirality + 6; ++i) {
          sum.entries[i] = sum.entries[i] + factor * psi.entries[i];
        }
      }
    }
    out.store(Place<R>{site, copy}, sum);
  }
};

/// The same for any ratio. A team holds all slices of a few sites of one system in scratch, as
/// [slice][real][pack], and runs a recurrence through them.
template <class P>
struct SolveSlices {
  using Real = RealOf<P>;
  static constexpr int team_size = 256;
  static constexpr int reals = Shape<Spinor>::reals;
  static constexpr int pitch = reals + 1;  ///< An odd one spreads the slices over all banks.
  FermionWriter<P> out;
  FermionReader<P> in;
  AddendView<P> addend;
  int ls;
  int systems;
  int log_packs;
  SliceTerm<Real> term;
  int rise;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    using R = Pack<Real>;
    const View<R> held = team.template scratch<R>();
    const int packs = 1 << log_packs;
    const int first_site = static_cast<int>(team.tile() / systems) * packs * width_of<R>;
    const int first_copy = static_cast<int>(team.tile() % systems) * ls;
    const auto place = [&](int i) {
      return Place<R>{first_site + (i & (packs - 1)) * width_of<R>, first_copy + (i >> log_packs)};
    };
    const auto slot = [&](int i, int real) {
      return (((i >> log_packs) * pitch + real) << log_packs) + (i & (packs - 1));
    };
    team.for_each(ls * packs, [&](int i) {
      const SpinorOf<R> psi = in.load(place(i));
      for_each_number<reals>([&](int k) { held[slot(i, k)] = Shape<SpinorOf<R>>::real(psi, k); });
    });
    team.barrier();
    team.for_each(reals / together * packs, [&](int i) {
      const int first_real = (i >> log_packs) * together;
      const int way = first_real < reals / 2 ? rise : -rise;
      const int first_slice = way > 0 ? 0 : ls - 1;
      recur(held, slot(first_slice * packs + (i & (packs - 1)), first_real), way * pitch * packs);
    });
    team.barrier();
    team.for_each(ls * packs, [&](int i) {
      const auto result = Shape<SpinorOf<R>>::build([&](int k) { return held[slot(i, k)]; });
      out.store(place(i), result + addend.load(place(i)));
    });
  }

  /// The independent recurrences that a thread interleaves.
  static constexpr int together = 3;

  /// x = y + ratio T x. A first pass finds what T brings through the wall.
  template <class R>
  KEEL_INLINE void recur(const View<R>& held, int first, int stride) const {
    Array<R, together> moved;
    for_each_number<together>([&](int k) { moved[k] = 0; });
    for (int s = 0, at = first; s < ls; ++s, at += stride) {
      for_each_number<together>(
          [&](int k) { moved[k] = held[at + (k << log_packs)] + term.ratio * moved[k]; });
    }
    for_each_number<together>([&](int k) { moved[k] *= term.closure; });
    for (int s = 0, at = first; s < ls; ++s, at += stride) {
      for_each_number<together>([&](int k) {
        R& value = held[at + (k << log_packs)];
        const R x = value + term.ratio * moved[k];
        value = term.plain * x + term.shifted * moved[k];
        moved[k] = x;
      });
    }
  }
};

template <class P>
class FifthDimensionTerms final : public LocalTerms<P> {
 public:
  using Real = RealOf<P>;

  explicit FifthDimensionTerms(const Action& action) : ls_(action.slices()) {
    const bool is_wall = action.kind == Action::Kind::domain_wall;
    const double diagonal = 4 - action.m5;
    const double a = is_wall ? action.b * diagonal + 1 : 4 + action.mass;
    const double a_shifted = is_wall ? action.c * diagonal - 1 : 0;
    const double b = is_wall ? action.b : 1;
    const double b_shifted = is_wall ? action.c : 0;
    const double ratio = -a_shifted / a;
    const double wall = -action.mass;
    const double closure = wall / (1 - wall * std::pow(ratio, ls_));
    if (!std::isfinite(closure / a)) {
      throw Error(Status::bad_input, "the action's term within a site has no inverse",
                  "Change the mass, M5, b or c; a Wilson mass cannot be -4.");
    }
    const auto set = [&](Local which, double plain, double shifted, double its_ratio) {
      terms_[static_cast<int>(which)] = {Real(plain), Real(shifted), Real(its_ratio), Real(wall),
                                         Real(closure)};
    };
    set(Local::a, a, a_shifted, 0);
    set(Local::a_inverse, 1 / a, 0, ratio);
    set(Local::b, b, b_shifted, 0);
    set(Local::b_a_inverse, b / a, b_shifted / a, ratio);
  }

  void apply(Fermion<P>& out, int /*parity*/, Local which, const Fermion<P>& in, Dagger dagger,
             const Addend<P>& addend) const override {
    const SliceTerm<Real>& term = terms_[static_cast<int>(which)];
    const int rise = dagger == Dagger::yes ? -1 : 1;
    const Index bytes = (addend.field != nullptr ? 3 : 2) * in.bytes();
    const auto added = AddendView<P>::of(addend);
    if (term.ratio == 0) {
      return for_each_place(in, bytes,
                            MixSlices<P>{out.view(), in.view(), added, Walk{Divisor(in.copies())},
                                         Divisor(ls_), term, rise});
    }
    // A GPU wants several teams on each unit, and even more that 8 sites lie side by side.
    const auto room = [](int log_packs) {
      return log_packs > 3 ? Index{32} << 10 : device().scratch_bytes / 2;
    };
    const int width = pack_size<Real>();
    const Index pack_bytes = Index{ls_} * width * SolveSlices<P>::pitch * bytes_of<Real>;
    int log_packs = device().is_gpu ? std::countr_zero(unsigned{group_sites}) : 0;
    while (log_packs > 0 && pack_bytes << log_packs > room(log_packs)) --log_packs;
    const Index tiles = Index{in.lattice()->groups()} * (group_sites / width >> log_packs);
    for_each_tile(
        {.count = tiles * in.systems(), .bytes = bytes, .scratch_bytes = pack_bytes << log_packs},
        SolveSlices<P>{out.view(), in.view(), added, ls_, in.systems(), log_packs, term, rise});
  }

 private:
  int ls_;
  SliceTerm<Real> terms_[4];
};

template <class P>
std::unique_ptr<LocalTerms<P>> fifth_dimension_terms(const Action& action) {
  return std::make_unique<FifthDimensionTerms<P>>(action);
}

template std::unique_ptr<LocalTerms<double>> fifth_dimension_terms(const Action&);
template std::unique_ptr<LocalTerms<float>> fifth_dimension_terms(const Action&);
template std::unique_ptr<LocalTerms<Half>> fifth_dimension_terms(const Action&);

}  // namespace keel::lattice
