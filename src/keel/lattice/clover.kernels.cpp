#include "keel/lattice/action.hpp"
#include "keel/lattice/expression.hpp"
#include "keel/lattice/fermion_view.hpp"

namespace keel::lattice {

/// A Hermitian 6 x 6 matrix, over the two spins of one chirality and the colours, in 36 reals: real
/// parts on and below the diagonal, and above it the imaginary parts of the entries below.
struct CloverBlock {
  static constexpr int words = 36;
  using Full = Tensor<double, 6, 6>;

  template <class R>
  KEEL_INLINE static Complex<R> entry(const Array<R, words>& block, int row, int column) {
    if (row > column) return {block[6 * row + column], block[6 * column + row]};
    return {block[6 * column + row], -block[6 * row + column]};
  }

  template <class Word>
  KEEL_HD static void store(const SiteView<Word>& blocks, int site, int copy, const Full& full) {
    for (int i = 0; i < words; ++i) {
      const double real = i / 6 >= i % 6 ? full(i / 6, i % 6).re : full(i % 6, i / 6).im;
      *word_address(blocks, words, site, copy, i) = static_cast<Word>(real);
    }
  }

  /// Gauss-Jordan elimination with pivoting, since a block need not be positive.
  KEEL_HD static Full inverse(Full a) {
    Full result = Full::zero();
    for (int i = 0; i < 6; ++i) result(i, i).re = 1;
    KEEL_NO_UNROLL
    for (int k = 0; k < 6; ++k) {
      int pivot = k;
      for (int row = k + 1; row < 6; ++row) {
        if (norm2(a(row, k)) > norm2(a(pivot, k))) pivot = row;
      }
      const Complex<double> scale = (1 / norm2(a(pivot, k))) * conj(a(pivot, k));
      for (Full* const matrix : Array<Full*, 2>{&result, &a}) {
        for (int column = 0; column < 6; ++column) {
          const Complex<double> raised = scale * (*matrix)(pivot, column);
          (*matrix)(pivot, column) = (*matrix)(k, column);
          (*matrix)(k, column) = raised;
        }
      }
      KEEL_NO_UNROLL
      for (int row = 0; row < 6; ++row) {
        const Complex<double> factor = -a(row, k);
        for (int column = 0; column < 6 && row != k; ++column) {
          a(row, column) = multiply_add(factor, a(k, column), a(row, column));
          result(row, column) = multiply_add(factor, result(k, column), result(row, column));
        }
      }
    }
    return result;
  }
};

/// The visit's two copies are the chiralities.
template <class Word>
struct BuildClover {
  static constexpr bool per_site = true;
  Visit<BuildClover> visit;
  SiteView<const double> strengths;
  double diagonal;
  double csw_space;
  double csw_time;
  SiteView<Word> blocks;
  SiteView<Word> inverses;

  KEEL_HD void operator()(Index index) const {
    visit(index, [&](const Site<double>& site) {
      auto block = CloverBlock::Full::zero();
      for (int i = 0; i < 6; ++i) block(i, i).re = diagonal;
      KEEL_NO_UNROLL
      for (int plane = 0; plane < 6; ++plane) {
        const auto [mu, nu] = plane_of_strength(plane);
        const double csw = mu == time_direction || nu == time_direction ? csw_time : csw_space;
        const ColourMatrix f = -0.5 * csw * site.load<ColourMatrix>(strengths, plane);
        for (int spin = 2 * site.copy; spin < 2 * site.copy + 2; ++spin) {
          const int between = gamma_column(mu, spin);
          const int power = gamma_power(mu, spin) + gamma_power(nu, between);
          for (int i = 0; i < 9; ++i) {
            auto& entry = block(spin % 2 * 3 + i / 3, gamma_column(nu, between) % 2 * 3 + i % 3);
            entry = entry + times_power_of_i(f.entries[i], power);
          }
        }
      }
      CloverBlock::store(blocks, site.number(), site.copy, block);
      CloverBlock::store(inverses, site.number(), site.copy, CloverBlock::inverse(block));
    });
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
      const auto block = load_words<CloverBlock::words, width_of<R>>(blocks, site, chirality);
      KEEL_UNROLL
      for (int row = 0; row < 6; ++row) {
        Complex<R>& result = sum.entries[6 * chirality + row];
        KEEL_UNROLL
        for (int column = 0; column < 6; ++column) {
          const Complex<R>& value = psi.entries[6 * chirality + column];
          result = row == column
                       ? result + block[7 * row] * value
                       : multiply_add(CloverBlock::entry(block, row, column), value, result);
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
      : blocks_(u.lattice(), "clover term", CloverBlock::words, 2, 2),
        inverses_(u.lattice(), "clover term", CloverBlock::words, 2, 2) {
    const Field<ColourMatrix> f = field_strengths(u);
    const Visit<BuildClover<Word>> visit(*u.lattice(), 2, both_parities);
    for_each(
        {.count = visit.count(2),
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
