#pragma once

#include <concepts>
#include <span>

#include "keel/lattice/geometry.hpp"

namespace keel::lattice {

/// What a kernel gets of a SiteArray. site.hpp has the layout, and the loads and stores.
template <class Word>
struct SiteView {
  View<Word> words;
  int copies;

  template <std::same_as<const Word> Const>
  KEEL_INLINE operator SiteView<Const>() const {
    return {words, copies};
  }
};

/// The storage under every field: at each site of one or both parities, some copies (directions,
/// slices of the fifth dimension, right-hand sides) of some words. It starts as zeros.
template <class Word>
class SiteArray {
 public:
  /// `name` must be a string literal.
  SiteArray(Lattice lattice, const char* name, int words, int copies, int parities);

  const Lattice& lattice() const { return lattice_; }
  int words() const { return words_; }
  int copies() const { return copies_; }

  /// The bytes of one copy of one parity, without ghosts.
  Index parity_bytes() const { return lattice_->sites() * words_ * bytes_of<Word>; }

  SiteView<const Word> view() const { return {data_.view(), copies_}; }
  SiteView<Word> view() {
    halo_is_fresh_ = false;
    return {data_.view(), copies_};
  }

  /// One half of an array that has both parities.
  SiteView<const Word> view(int parity) const { return {half(parity), copies_}; }
  SiteView<Word> view(int parity) {
    halo_is_fresh_ = false;
    return {half(parity), copies_};
  }

  void clear() { zero(view().words); }

  /// Fills every ghost of an array with both parities, if it may have changed. Collective.
  void refresh_halo() const;

  /// For a kernel that puts something else than the field's values in the ghosts.
  SiteView<Word> borrow_ghosts() const {
    halo_is_fresh_ = false;
    return {data_.view(), copies_};
  }

  /// Values on the host are ordered [site][copy][word]. Sites are a run of in_file_order().
  std::vector<Word> read_sites(Index first, Index count) const;
  void read_sites(Index first, std::span<Word> values) const;
  void write_sites(Index first, std::span<const Word> values);

 private:
  View<Word> half(int parity) const {
    return data_.view().sub(parity * data_.size() / 2, data_.size() / 2);
  }
  void move(View<const int> sites, View<Word> list, bool into_array) const;
  void move_from_or_to_host(Index first, std::span<Word> values, bool into_array) const;

  Lattice lattice_;
  int words_;
  int copies_;
  mutable Buffer<Word> data_;  // Filling the ghosts does not change the field.
  mutable bool halo_is_fresh_ = false;
};

/// [slice across mu][word], summed over the sites and copies of all ranks. Collective.
std::vector<double> sum_slices(const SiteArray<double>& array, int mu);

}  // namespace keel::lattice
