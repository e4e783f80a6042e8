// The spinors that Dirac operators and solvers work on: one parity, in one of three precisions.
#pragma once

#include "keel/lattice/field.hpp"

namespace keel::lattice {

/// 16-bit fixed point with a scale for each site. The arithmetic is in float.
struct Half {};

/// The type of a precision's arithmetic, which is also that of its stored words.
template <class P>
using RealOf = std::conditional_t<std::is_same_v<P, double>, double, float>;

template <class P, int spins = 4>
inline constexpr int spinor_words = std::is_same_v<P, Half> ? 3 * spins + 1 : 6 * spins;

// fermion_view.hpp defines these for kernels.
template <class P>
struct FermionLayout;
template <class P, class Word, int spins = 4>
struct FermionView;

/// Copy `system * slices + s` is slice s of the fifth dimension of one right-hand side.
/// It is a Vector for the loops of solve/.
template <class P>
class Fermion {
 public:
  using Word = RealOf<P>;

  Fermion(Lattice lattice, int slices, int systems)
      : storage_(std::move(lattice), "fermion field", spinor_words<P>, slices * systems, 1),
        slices_(slices) {}

  const Lattice& lattice() const { return storage_.lattice(); }
  int slices() const { return slices_; }
  int systems() const { return copies() / slices_; }
  int copies() const { return storage_.copies(); }
  SiteArray<Word>& storage() { return storage_; }
  const SiteArray<Word>& storage() const { return storage_; }

  template <class Other = P>
  Fermion<Other> like() const {
    return {lattice(), slices_, systems()};
  }
  void clear() { storage_.clear(); }
  Index bytes() const { return storage_.parity_bytes() * copies(); }

  FermionLayout<P> layout() const { return FermionLayout<P>::of(*this); }
  FermionView<P, Word> view() { return {storage_.view()}; }
  FermionView<P, const Word> view() const { return {storage_.view()}; }

 private:
  SiteArray<Word> storage_;
  int slices_;
};

/// One parity of a field, whose copies are systems of `slices` each.
inline Fermion<double> take_parity(const Field<Spinor>& field, int parity, int slices = 1) {
  require(field.copies() % slices == 0, "a fermion field needs Ls copies for each source");
  Fermion<double> half(field.lattice(), slices, field.copies() / slices);
  copy(half.storage().view().words, field.storage().view(parity).words);
  return half;
}

inline void put_parity(Field<Spinor>& field, int parity, const Fermion<double>& half) {
  copy(field.storage().view(parity).words, half.storage().view().words);
}

/// to = factor * from. One of the two precisions must be double.
template <class To, class From>
void convert(Fermion<To>& to, const Fermion<From>& from, double factor = 1);

/// A term `factor * field` that a kernel adds to its result. The default adds nothing.
template <class P>
struct Addend {
  const Fermion<P>* field = nullptr;
  double factor = 1;
};

}  // namespace keel::lattice
