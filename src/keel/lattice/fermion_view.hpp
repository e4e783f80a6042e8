// How kernels read and write a Fermion.
#pragma once

#include <concepts>

#include "keel/lattice/fermion.hpp"
#include "keel/lattice/fixed_point.hpp"
#include "keel/lattice/site.hpp"

namespace keel::lattice {

/// As many sites as R has lanes: a whole pack, or a number for each lane.
template <class R, class At = int>
struct Place {
  At site;
  int copy;
};

/// `values` times `scale`. What is linear in a spinor can apply the scale to less.
template <class R, int spins>
struct UnscaledSpinor {
  Tensor<R, spins, 3> values;
  R scale;
};

/// With two spins, it holds projected spinors.
template <class P, class Word, int spins>
struct FermionView {
  static constexpr int entries = 3 * spins;
  template <class R>
  using Value = Tensor<R, spins, 3>;

  SiteView<Word> sites;

  template <std::same_as<const Word> Const>
  KEEL_INLINE operator FermionView<P, Const, spins>() const {
    return {sites};
  }

  template <class R, class At>
  KEEL_INLINE Value<R> load(const Place<R, At>& at) const {
    if constexpr (std::is_same_v<P, Half>) {
      const auto words = load_words<entries + 1, width_of<R>>(sites, at.site, at.copy);
      return Shape<Value<R>>::build([&](int i) {
        return convert_lanes<ElementOf<R>>(unpack_one(words[i / 2], i % 2, words[entries]));
      });
    } else {
      return load_value<Value<double>, R>(sites, at.site, at.copy);
    }
  }

  template <class R, class At>
  KEEL_INLINE UnscaledSpinor<R, spins> load_unscaled(const Place<R, At>& at) const {
    if constexpr (std::is_same_v<P, Half>) {
      const auto words = load_words<entries + 1, width_of<R>>(sites, at.site, at.copy);
      return {Shape<Value<R>>::build([&](int i) { return unpack_count(words[i / 2], i % 2); }),
              words[entries] * steps_per_count};
    } else {
      return {load(at), R(1)};
    }
  }

  template <class R>
  KEEL_INLINE void store(const Place<R>& at, const Value<R>& psi) const {
    if constexpr (std::is_same_v<P, Half>) {
      R largest = 0;
      KEEL_UNROLL
      for (const Complex<R>& z : psi.entries) {
        largest = larger(largest, larger(abs(z.re), abs(z.im)));
      }
      Words<float, width_of<R>, entries + 1> words;
      words[entries] = fixed_point_step(convert_lanes<float>(largest));
      const auto inverse_step = reciprocal(words[entries]);
      KEEL_UNROLL
      for (int i = 0; i < entries; ++i) {
        words[i] = pack_pair(convert_lanes<float>(psi.entries[i].re),
                             convert_lanes<float>(psi.entries[i].im), inverse_step);
      }
      store_words(sites, at.site, at.copy, words);
    } else {
      store_value(sites, at.site, at.copy, psi);
    }
  }

 private:
  template <class R>
  KEEL_INLINE static R larger(const R& a, const R& b) {
    if constexpr (Scalar<R>) {
      return std::fmax(a, b);  // One instruction on a GPU, where a comparison takes two.
    } else {
      return max(a, b);
    }
  }
};

template <class P>
using FermionReader = FermionView<P, const RealOf<P>>;
template <class P>
using FermionWriter = FermionView<P, RealOf<P>>;

template <class P>
struct FermionLayout {
  int systems;
  Index items;
  Walk slices;

  static FermionLayout of(const Fermion<P>& field) {
    const Walk walk{Divisor(field.slices())};
    return {field.systems(), walk.count(field.lattice()->groups(), pack_size<RealOf<P>>()), walk};
  }

  KEEL_INLINE auto place(int system, Index item) const {
    using R = Pack<RealOf<P>>;
    const auto [site, slice] = slices.template at<R>(item);
    return Place<R>{site, system * slices.copies.value() + slice};
  }
};

/// An Addend, for a kernel.
template <class P>
struct AddendView {
  FermionReader<P> field;
  RealOf<P> factor;

  static AddendView of(const Addend<P>& addend) {
    if (addend.field == nullptr) return {};
    return {addend.field->view(), static_cast<RealOf<P>>(addend.factor)};
  }

  template <class R>
  KEEL_INLINE SpinorOf<R> load(const Place<R>& at) const {
    if (field.sites.words.empty()) return SpinorOf<R>::zero();
    return R(factor) * field.load(at);
  }
};

/// Launches a kernel with one index for each place of `shape`, which `kernel.walk` tells apart.
template <class P, class K>
void for_each_place(const Fermion<P>& shape, Index bytes, const K& kernel) {
  const Index count = kernel.walk.count(shape.lattice()->groups(), pack_size<RealOf<P>>());
  for_each({.count = count, .bytes = bytes}, kernel);
}

// What solve/ needs of a vector's values.

template <class R>
KEEL_INLINE SpinorOf<R> scaled(double a, const SpinorOf<R>& x) {
  return broadcast<R>(a) * x;
}

template <class R>
KEEL_INLINE SpinorOf<R> add_scaled(const SpinorOf<R>& y, double a, const SpinorOf<R>& x) {
  return y + scaled(a, x);
}

template <class R>
KEEL_INLINE SpinorOf<R> add_scaled(const SpinorOf<R>& y, const Complex<double>& a,
                                   const SpinorOf<R>& x) {
  const Complex<R> factor{broadcast<R>(a.re), broadcast<R>(a.im)};
  return SpinorOf<R>::from([&](int i) { return multiply_add(factor, x.entries[i], y.entries[i]); });
}

template <class R>
KEEL_INLINE Complex<double> summed_dot(const SpinorOf<R>& x, const SpinorOf<R>& y) {
  const Complex<R> product = dot(x, y);
  return {sum_of_lanes(product.re), sum_of_lanes(product.im)};
}

template <class R>
KEEL_INLINE double summed_norm2(const SpinorOf<R>& x) {
  return sum_of_lanes(squared_size(x));
}

}  // namespace keel::lattice
