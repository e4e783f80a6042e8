// Runs an expression as one kernel: into a field, or into a sum.
//
// An expression is a tree of nodes. A node is an aggregate with
//   at(site)         its value, with numbers of the site's type
//   survey(needs)    tells a Needs which fields it reads, and at what distance
//   per_site         true if it must get one site at a time, not a SIMD pack
#pragma once

#include "keel/lattice/field.hpp"
#include "keel/lattice/site.hpp"
#include "keel/runtime/reduce.hpp"

namespace keel::lattice {

template <class T>
concept Node = requires { T::per_site; };

/// What an expression needs before it can run. Surveying it also refreshes the ghosts that it
/// reads.
class Needs {
 public:
  explicit Needs(const SiteArray<double>* target = nullptr) : target_(target) {
    if (target != nullptr) lattice_ = target->lattice().get();
  }

  /// `copies` is 1 for an operand that is the same for each copy of the result.
  void read(const SiteArray<double>& field, int copies) {
    if (lattice_ == nullptr) lattice_ = field.lattice().get();
    require(lattice_ == field.lattice().get(), "an expression mixes fields of different lattices");
    require(copies == 1 || copies_ == 1 || copies == copies_,
            "an expression mixes fields with different numbers of copies");
    copies_ = max(copies_, copies);
    parity_bytes_ += copies * field.parity_bytes();
    if (&field == target_ && (steps_ > 0 || copies < target_copies)) overlaps_target_ = true;
    if (steps_ > 0) field.refresh_halo();
  }

  /// Surveys what `inner` reads as seen from `distance` steps along mu; mu = 4 is the copies.
  template <class Inner>
  void shifted(int mu, int distance, const Inner& inner) {
    require(mu >= 0 && mu <= 4, "a shift's direction must be 0 to 4");
    offset_[mu] += distance;
    reach_[mu] = max(reach_[mu], abs(offset_[mu]));
    ++steps_;
    inner();
    --steps_;
    offset_[mu] -= distance;
  }

  const Geometry& geometry() const {
    require(lattice_ != nullptr, "a sum needs a field in its expression");
    for (int mu = 0; mu < 4; ++mu) {
      if (reach_[mu] <= 1 || lattice_->split()[mu] == 1) continue;
      throw Error(Status::bad_input,
                  std::string("an expression reaches more than one site along ") + "xyzt"[mu] +
                      ", which is split among ranks",
                  "Assign the inner shift to a field and shift that, or split another direction.");
    }
    return *lattice_;
  }

  int copies() const { return copies_; }
  Index parity_bytes() const { return parity_bytes_; }
  /// Whether one thread could read what another writes.
  bool overlaps_target() const { return overlaps_target_; }

  int target_copies = 1;

 private:
  const SiteArray<double>* target_;
  const Geometry* lattice_ = nullptr;
  Array<int, 5> offset_{};
  Array<int, 5> reach_{};
  int steps_ = 0;
  int copies_ = 1;
  Index parity_bytes_ = 0;
  bool overlaps_target_ = false;
};

/// A field as an operand. A single copy serves every copy of the result.
template <class T>
struct Read {
  static constexpr bool per_site = false;
  SiteView<const double> values;
  int first_copy;
  int copies;
  const SiteArray<double>* owner;  ///< For the host alone.

  template <class S>
  KEEL_INLINE auto at(const S& site) const {
    return site.template load<T>(values, first_copy + (copies == 1 ? 0 : site.copy));
  }
  void survey(Needs& needs) const { needs.read(*owner, copies); }
};

template <class T>
struct Constant {
  static constexpr bool per_site = false;
  T value;

  template <class S>
  KEEL_INLINE auto at(const S& /*site*/) const {
    using R = typename S::Real;
    return Shape<Reshaped<T, R>>::build([&](int i) { return R(Shape<T>::real(value, i)); });
  }
  void survey(Needs& /*needs*/) const {}
};

template <Node N>
N to_node(const N& node) {
  return node;
}
template <class T, class Storage>
Read<T> to_node(const Part<T, Storage>& part) {
  require(part.parity == both_parities, "on(parity) is for the left of an assignment");
  return {std::as_const(part.storage).view(), part.first_copy, part.copies, &part.storage};
}
template <class T>
Read<T> to_node(const Field<T>& field) {
  return to_node(field.all());
}
inline Constant<double> to_node(double value) { return {value}; }
inline Constant<Complex<double>> to_node(const Complex<double>& value) { return {value}; }
template <int Rows, int Columns>
Constant<Tensor<double, Rows, Columns>> to_node(const Tensor<double, Rows, Columns>& value) {
  return {value};
}

template <class T>
using NodeOf = std::remove_cvref_t<decltype(to_node(std::declval<const T&>()))>;

/// The type of an expression's value at one site.
template <class N>
using ValueOf = decltype(std::declval<const N&>().at(std::declval<const Site<double>&>()));

/// Shares this rank's sites of one or both parities among a launch's indices. The parities take
/// turns by the group, so that a stencil goes through its operands once.
template <class N>
struct Visit {
  SiteMap map;
  Walk walk;
  int sites;
  int groups;
  int first_parity;
  int parity_bits;

  Visit() = default;
  Visit(const Geometry& geometry, int copies, int parity)
      : map(geometry.map()),
        walk{Divisor(copies)},
        sites(geometry.sites()),
        groups(geometry.groups()),
        first_parity(parity == odd ? odd : even),
        parity_bits(parity == both_parities ? 1 : 0) {}

  Index count() const {
    return walk.count(Index{groups} << parity_bits, N::per_site ? 1 : pack_size<double>());
  }

  /// Calls `work(site)`, unless the index is padding.
  template <class Work>
  KEEL_INLINE void operator()(Index index, const Work& work) const {
    using R = std::conditional_t<N::per_site, double, Pack<double>>;
    const auto [number, copy] = walk.template at<R>(index);
    const int turn = number / group_sites;
    const int at = (turn >> parity_bits) * group_sites + number % group_sites;
    if (at < sites) work(Site<R>{map, at, first_parity + (turn & parity_bits), copy});
  }
};

template <class N>
struct Assign {
  N node;
  Visit<N> visit;
  SiteView<double> target;
  int first_copy;

  KEEL_HD void operator()(Index index) const {
    visit(index, [&](const auto& site) {
      store_value(target, site.number(), first_copy + site.copy, node.at(site));
    });
  }
};

/// Collective.
template <class T, class Expression>
void assign(const Part<T, SiteArray<double>>& target, const Expression& expression) {
  using N = NodeOf<Expression>;
  static_assert(std::is_same_v<ValueOf<N>, T>, "the expression's value is not of the field's type");
  const N node = to_node(expression);
  Needs needs(&target.storage);
  needs.target_copies = target.copies;
  node.survey(needs);
  require(needs.copies() == 1 || needs.copies() == target.copies,
          "the expression and the field have different numbers of copies");

  const auto run = [&](const auto& value, SiteArray<double>& storage, int first_copy) {
    using V = std::remove_cvref_t<decltype(value)>;
    const int parities = target.parity == both_parities ? 2 : 1;
    const Visit<V> visit(needs.geometry(), target.copies, target.parity);
    const Index bytes = parities * (needs.parity_bytes() + target.copies * storage.parity_bytes());
    for_each({.count = visit.count(), .bytes = bytes},
             Assign<V>{value, visit, storage.view(), first_copy});
  };
  if (!needs.overlaps_target()) return run(node, target.storage, target.first_copy);
  Field<T> aside(target.storage.lattice(), target.copies);
  run(node, aside.storage(), 0);
  run(to_node(aside), target.storage, target.first_copy);
}

template <class N>
using Totals = Array<double, Shape<ValueOf<N>>::reals>;

template <class N>
struct SumTerm {
  N node;
  Visit<N> visit;

  KEEL_HD Totals<N> operator()(Index index) const {
    Totals<N> totals{};
    visit(index, [&](const auto& site) {
      const auto value = node.at(site);
      for (int i = 0; i < totals.size(); ++i) {
        totals[i] = sum_of_lanes(Shape<std::remove_const_t<decltype(value)>>::real(value, i));
      }
    });
    return totals;
  }
};

template <class T>
struct SumSpace {
  Reduction<T, Sum, 1024> reduction;
  Buffer<T> result{"lattice sum", 1};
};

/// Queues this rank's share of sum(), and returns where on the device it will be. That place lasts
/// until the next sum on the lattice.
template <class Expression>
View<const double> queue_sum(const Expression& expression) {
  using N = NodeOf<Expression>;
  const N node = to_node(expression);
  Needs needs;
  node.survey(needs);
  const Visit<N> visit(needs.geometry(), needs.copies(), both_parities);
  auto& [reduction, result] = needs.geometry().template workspace<SumSpace<Totals<N>>>();
  reduction.queue({.count = visit.count(), .bytes = 2 * needs.parity_bytes()},
                  SumTerm<N>{node, visit}, result.view());
  return result.view().template as<const double>();
}

/// The sum over all sites and copies. Collective.
template <class Expression>
auto sum(const Expression& expression) {
  std::vector<double> totals = download(queue_sum(expression));
  ranks::sum(std::span(totals));
  return Shape<ValueOf<NodeOf<Expression>>>::build([&](int i) { return totals[i]; });
}

}  // namespace keel::lattice
