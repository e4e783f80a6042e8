#include "keel/lattice/action.hpp"
#include "keel/lattice/expression.hpp"
#include "keel/lattice/fermion_view.hpp"

namespace keel::lattice {

inline constexpr int clover_words = 36;

/// A Hermitian 6 x 6 matrix, over the two spins of one chirality and the colours, in 36 reals: real
/// parts on and below the diagonal, and above it the imaginary parts of the entries below.
template <class R>
struct CloverBlock {
  Array<R, clover_words> reals;

  KEEL_INLINE R& diagonal(int row) { return reals[7 * row]; }
  KEEL_INLINE const R& diagonal(int row) const { return reals[7 * row]; }

  /// Off the diagonal, as for set().
  KEEL_INLINE Complex<R> entry(int row, int column) const {
    if (row > column) return {reals[6 * row + column], reals[6 * column + row]};
    return {reals[6 * column + row], -reals[6 * row + column]};
  }

  KEEL_INLINE void set(int row, int column, const Complex<R>& value) {
    reals[6 * max(row, column) + min(row, column)] = value.re;
    reals[6 * min(row, column) + max(row, column)] = row > column ? value.im : -value.im;
  }

  /// Gauss-Jordan elimination in the form that keeps the matrix Hermitian, and leaves minus the
  /// inverse. The mass term on the diagonal does the work of pivoting.
  KEEL_INLINE void invert() {
    KEEL_UNROLL
    for (int k = 0; k < 6; ++k) {
      const R inverse = 1 / diagonal(k);
      KEEL_UNROLL
      for (int row = 5; row >= 0; --row) {  // From the last, so that those above are unscaled.
        if (row == k) continue;
        const Complex<R> factor = inverse * entry(row, k);
        diagonal(row) -= (factor * entry(k, row)).re;
        KEEL_UNROLL
        for (int column = 0; column < 6; ++column) {
          if (column >= row || column == k) continue;
          set(row, column, multiply_add(-factor, entry(k, column), entry(row, column)));
        }
        set(row, k, factor);
      }
      diagonal(k) = -inverse;
    }
  }

  template <class Word>
  KEEL_INLINE void store(const SiteView<Word>& blocks, int site, int copy, double factor) const {
    Words<Word, width_of<R>, clover_words> words;
    for_each_number<clover_words>(
        [&](int i) { words[i] = convert_lanes<Word>(factor * reals[i]); });
    store_words(blocks, site, copy, words);
  }
};

/// The visit's two copies are the chiralities.
template <class Word>
struct BuildClover {
  static constexpr bool per_site = false;
  Visit<BuildClover> visit;
  SiteView<const double> strengths;
  double diagonal;
  double csw_space;
  double csw_time;
  SiteView<Word> blocks;
  SiteView<Word> inverses;

  KEEL_HD void operator()(Index index) const {
    visit(index, [&](const auto& site) {
      auto block = build(site);
      block.store(blocks, site.number(), site.copy, 1);
      block.invert();
      block.store(inverses, site.number(), site.copy, -1);
    });
  }

  template <class R>
  KEEL_INLINE CloverBlock<R> build(const Site<R>& site) const {
    CloverBlock<R> block{};
    KEEL_UNROLL
    for (int row = 0; row < 6; ++row) block.diagonal(row) = diagonal;
    KEEL_UNROLL
    for (int number = 0; number < 6; ++number) {
      // On the lower two spins, g_mu g_nu is as on the upper two, and negated if the plane holds t.
      const Plane plane = plane_of_strength(number);
      const bool has_time = plane.mu == time_direction || plane.nu == time_direction;
      const double csw = !has_time ? csw_space : site.copy == 0 ? csw_time : -csw_time;
      const auto f = R(-0.5 * csw) * site.template load<ColourMatrix>(strengths, number);
      KEEL_UNROLL
      for (int row = 0; row < 6; ++row) {
        const int between = gamma_column(plane.mu, row / 3);
        const int power = gamma_power(plane.mu, row / 3) + gamma_power(plane.nu, between);
        KEEL_UNROLL
        for (int colour = 0; colour < 3; ++colour) {
          const int column = 3 * gamma_column(plane.nu, between) + colour;
          const Complex<R> term = times_power_of_i(f(row % 3, colour), power);
          if (column == row) block.diagonal(row) += term.re;
          if (column < row) block.set(row, column, block.entry(row, column) + term);
        }
      }
    }
    return block;
  }
};

template <class P>
struct ApplyClover {
  FermionWriter<P> out;
  FermionReader<P> in;
  AddendView<P> addend;
  Walk walk;
  SiteView<const RealOf<P>> blocks;

  KEEL_HD void operator()(Index index) const {
    using R = Pack<RealOf<P>>;
    const auto [site, copy] = walk.at<R>(index);
    const Place<R> at{site, copy};
    const SpinorOf<R> psi = in.load(at);
    SpinorOf<R> sum = addend.load(at);
    KEEL_UNROLL
    for (int chirality = 0; chirality < 2; ++chirality) {
      const CloverBlock<R> block{load_words<clover_words, width_of<R>>(blocks, site, chirality)};
      KEEL_UNROLL
      for (int row = 0; row < 6; ++row) {
        Complex<R>& result = sum.entries[6 * chirality + row];
        KEEL_UNROLL
        for (int column = 0; column < 6; ++column) {
          const Complex<R>& value = psi.entries[6 * chirality + column];
          result = row == column ? result + block.diagonal(row) * value
                                 : multiply_add(block.entry(row, column), value, result);
        }
      }
    }
    out.store(at, sum);
  }
};

template <class P>
class CloverTerms final : public LocalTerms<P> {
 public:
  using Word = RealOf<P>;

  CloverTerms(const GaugeField& u, const Action& action)
      : blocks_(u.lattice(), "clover term", clover_words, 2, 2),
        inverses_(u.lattice(), "clover term", clover_words, 2, 2) {
    const Field<ColourMatrix> f = field_strengths(u);
    const Visit<BuildClover<Word>> visit(*u.lattice(), 2, both_parities);
    for_each(
        {.count = visit.count(),
         .bytes = 12 * f.storage().parity_bytes() + 8 * blocks_.parity_bytes()},
        BuildClover<Word>{visit, f.storage().view(), 4 + action.mass, action.csw,
                          action.csw_time.value_or(action.csw), blocks_.view(), inverses_.view()});
  }

  void apply(Fermion<P>& out, int parity, Local term, const Fermion<P>& in, Dagger /*dagger*/,
             const Addend<P>& addend) const override {
    require(term != Local::b, "the clover action's B is 1");
    const SiteArray<Word>& blocks = term == Local::a ? blocks_ : inverses_;
    for_each_place(in, (addend.field != nullptr ? 3 : 2) * in.bytes() + 2 * blocks.parity_bytes(),
                   ApplyClover<P>{out.view(), in.view(), AddendView<P>::of(addend),
                                  Walk{Divisor(in.copies())}, blocks.view(parity)});
  }

 private:
  SiteArray<Word> blocks_;
  SiteArray<Word> inverses_;
};

template <class P>
std::unique_ptr<LocalTerms<P>> clover_terms(const GaugeField& u, const Action& action) {
  return std::make_unique<CloverTerms<P>>(u, action);
}

template std::unique_ptr<LocalTerms<double>> clover_terms(const GaugeField&, const Action&);
template std::unique_ptr<LocalTerms<float>> clover_terms(const GaugeField&, const Action&);
template std::unique_ptr<LocalTerms<Half>> clover_terms(const GaugeField&, const Action&);

}  // namespace keel::lattice
