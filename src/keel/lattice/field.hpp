// Fields of doubles on all sites. Arithmetic on them needs expression.hpp, in a kernel source.
#pragma once

#include <cstring>
#include <vector>

#include "keel/lattice/site_array.hpp"
#include "keel/lattice/tensor.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::lattice {

inline constexpr int both_parities = -1;

/// Some of a field: all its copies or one, on both parities or one. It does not own them.
template <class T, class Storage>
struct Part {
  Storage& storage;
  int first_copy;
  int copies;
  int parity = both_parities;

  /// For assigning to the even or the odd sites alone.
  Part on(int which) const { return {storage, first_copy, copies, which}; }

  // NOLINTBEGIN(misc-unconventional-assign-operator): these assign the values, not the reference.
  template <class Expression>
  void operator=(const Expression& value) const {
    assign(*this, value);
  }
  void operator=(const Part& value) const { assign(*this, value); }
  // NOLINTEND(misc-unconventional-assign-operator)

  template <class Expression>
  void operator+=(const Expression& value) const {
    assign(*this, *this + value);
  }
};

/// A T (double, Complex<double>, ColourVector, ColourMatrix, Spinor or any Tensor) at each site, in
/// one or more copies: the slices of a fifth dimension, the right-hand sides, or the directions.
template <class T>
class Field {
 public:
  using Storage = SiteArray<double>;

  /// It starts as zeros.
  explicit Field(Lattice lattice, int copies = 1)
      : storage_(std::move(lattice), "lattice field", Shape<T>::reals, copies, 2) {}

  Field(Field&&) noexcept = default;
  Field& operator=(Field&&) noexcept = default;
  Field(const Field& other) : Field(other.lattice(), other.copies()) { *this = other; }
  ~Field() = default;

  Field& operator=(const Field& other) {
    require(lattice() == other.lattice() && copies() == other.copies(),
            "assignment between fields of different shapes");
    if (this != &other) copy(storage_.view().words, other.storage_.view().words);
    return *this;
  }

  template <class Expression>
  Field& operator=(const Expression& value) {
    all() = value;
    return *this;
  }
  template <class Expression>
  void operator+=(const Expression& value) {
    all() += value;
  }

  const Lattice& lattice() const { return storage_.lattice(); }
  int copies() const { return storage_.copies(); }
  Storage& storage() { return storage_; }
  const Storage& storage() const { return storage_; }

  Part<T, Storage> all() { return {storage_, 0, copies()}; }
  Part<T, const Storage> all() const { return {storage_, 0, copies()}; }
  Part<T, Storage> on(int parity) { return all().on(parity); }
  Part<T, Storage> operator[](int which) { return {storage_, checked(which), 1}; }
  Part<T, const Storage> operator[](int which) const { return {storage_, checked(which), 1}; }

  /// Every copy's value at one site of the whole lattice. Collective, and slow.
  std::vector<T> peek(const Int4& x) const {
    const Index site = local_site(x);
    const std::vector<double> reals =
        ranks::gather(site < 0 ? std::vector<double>{} : storage_.read_sites(site, 1));
    std::vector<T> values(copies());
    std::memcpy(static_cast<void*>(values.data()), reals.data(), reals.size() * sizeof(double));
    return values;
  }

  /// Sets every copy's value at one site. Collective, and slow.
  void poke(const Int4& x, const std::vector<T>& values) {
    require(std::ssize(values) == copies(), "poke() needs a value for each copy");
    const Index site = local_site(x);
    const std::size_t count = site < 0 ? 0 : values.size() * Shape<T>::reals;
    storage_.write_sites(std::max<Index>(site, 0),
                         {reinterpret_cast<const double*>(values.data()), count});
  }

 private:
  int checked(int which) const {
    require(which >= 0 && which < copies(), "a field has no such copy");
    return which;
  }

  /// -1 if another rank holds it.
  Index local_site(const Int4& x) const {
    const Geometry& geometry = *lattice();
    Index site = 0;
    bool is_here = true;
    for (int mu = 3; mu >= 0; --mu) {
      require(x[mu] >= 0 && x[mu] < geometry.extents()[mu], "a site outside the lattice");
      const int within = x[mu] - geometry.origin()[mu];
      is_here &= within >= 0 && within < geometry.local()[mu];
      site = site * geometry.local()[mu] + within;
    }
    return is_here ? site : -1;
  }

  Storage storage_;
};

/// The sum over each slice across direction mu, by default each time slice, and over the copies.
template <class T>
std::vector<T> slice_sums(const Field<T>& field, int mu = time_direction) {
  const std::vector<double> reals = sum_slices(field.storage(), mu);
  std::vector<T> sums;
  for (std::size_t at = 0; at < reals.size(); at += Shape<T>::reals) {
    sums.push_back(Shape<T>::build([&](int i) { return reals[at + i]; }));
  }
  return sums;
}

/// The links: `u[mu]` is U_mu(x), from x to x + mu. Momenta and forces have the same form.
class GaugeField : public Field<ColourMatrix> {
 public:
  explicit GaugeField(Lattice lattice) : Field(std::move(lattice), 4) {}
  using Field::operator=;
};

}  // namespace keel::lattice
