#include "keel/lattice/action.hpp"
#include "keel/lattice/fermion_view.hpp"
#include "keel/lattice/gamma.hpp"

namespace keel::lattice {

/// out_s = sum_r (W[s][r] P+ + W[r][s] P-) in_r + addend. The adjoint transposes W.
template <class P>
struct MixSlices {
  using Real = RealOf<P>;
  FermionWriter<P> out;
  FermionReader<P> in;
  AddendView<P> addend;
  Walk walk;
  Divisor slices;
  View<const Real> matrix;
  bool transpose;

  KEEL_HD void operator()(Index index) const {
    using R = Pack<Real>;
    const auto [site, copy] = walk.at<R>(index);
    const int ls = slices.value();
    const int s = slices.divide(copy).remainder;
    SpinorOf<R> sum = addend.load(Place<R>{site, copy});
    for (int r = 0; r < ls; ++r) {
      const Real upper = matrix[transpose ? r * ls + s : s * ls + r];
      const Real lower = matrix[transpose ? s * ls + r : r * ls + s];
      if (upper == 0 && lower == 0) continue;
      sum = sum + weigh_chiralities(R(upper), R(lower), in.load(Place<R>{site, copy - s + r}));
    }
    out.store(Place<R>{site, copy}, sum);
  }
};

/// Every term is a polynomial in T, which moves P+ up a slice and P- down, and has T^Ls = -m.
template <class P>
class FifthDimensionTerms final : public LocalTerms<P> {
 public:
  explicit FifthDimensionTerms(const Action& action) : ls_(action.slices()), mass_(action.mass) {
    const bool is_wall = action.kind == Action::Kind::domain_wall;
    const double diagonal = 4 - action.m5;
    const Polynomial a = is_wall ? Polynomial{action.b * diagonal + 1, action.c * diagonal - 1}
                                 : Polynomial{4 + mass_, 0};
    const Polynomial b = is_wall ? Polynomial{action.b, action.c} : Polynomial{1, 0};

    // (1 - q T) (1 + q T + ... + q^(Ls - 1) T^(Ls - 1)) = 1 + m q^Ls
    const double q = -a[1] / a[0];
    Polynomial inverse{1 / (a[0] * (1 + mass_ * std::pow(q, ls_)))};
    while (std::ssize(inverse) < ls_) inverse.push_back(q * inverse.back());
    if (!std::isfinite(inverse.back())) {
      throw Error(Status::bad_input, "the action's term within a site has no inverse",
                  "Change the mass, M5, b or c; a Wilson mass cannot be -4.");
    }
    Polynomial b_inverse(ls_ + 1);
    for (int k = 0; k < ls_; ++k) {
      b_inverse[k] += b[0] * inverse[k];
      b_inverse[k + 1] += b[1] * inverse[k];
    }

    std::vector<RealOf<P>> matrices;
    for (const Polynomial& term : {a, inverse, b, b_inverse}) append_matrix(matrices, term);
    matrices_.assign(matrices);
  }

  void apply(Fermion<P>& out, int /*parity*/, Local term, const Fermion<P>& in, Dagger dagger,
             const Addend<P>& addend) const override {
    for_each_place(in, (addend.field != nullptr ? 3 : 2) * in.bytes(),
                   MixSlices<P>{out.view(), in.view(), AddendView<P>::of(addend),
                                Walk{Divisor(in.copies())}, Divisor(ls_),
                                matrices_.view().sub(static_cast<int>(term) * ls_ * ls_, ls_ * ls_),
                                dagger == Dagger::yes});
  }

 private:
  using Polynomial = std::vector<double>;

  /// What the polynomial does to P+.
  void append_matrix(std::vector<RealOf<P>>& matrices, const Polynomial& polynomial) const {
    std::vector<double> matrix(ls_ * ls_);
    for (int from = 0; from < ls_; ++from) {
      for (int k = 0; k < std::ssize(polynomial); ++k) {
        matrix[(from + k) % ls_ * ls_ + from] += polynomial[k] * (from + k < ls_ ? 1 : -mass_);
      }
    }
    matrices.insert(matrices.end(), matrix.begin(), matrix.end());
  }

  int ls_;
  double mass_;
  Buffer<RealOf<P>> matrices_{"fifth dimension"};
};

template <class P>
std::unique_ptr<LocalTerms<P>> fifth_dimension_terms(const Action& action) {
  return std::make_unique<FifthDimensionTerms<P>>(action);
}

template std::unique_ptr<LocalTerms<double>> fifth_dimension_terms(const Action&);
template std::unique_ptr<LocalTerms<float>> fifth_dimension_terms(const Action&);
template std::unique_ptr<LocalTerms<Half>> fifth_dimension_terms(const Action&);

}  // namespace keel::lattice
