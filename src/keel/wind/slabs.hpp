// Lists that are too long for one rank. Each rank is the home of one run of the items, its slab.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "keel/runtime/route.hpp"

namespace keel::wind {

class Slabs {
 public:
  Slabs() = default;

  /// From the length of this rank's slab. Collective.
  explicit Slabs(Index own);

  Index first() const { return starts_[ranks::rank()]; }
  Index own() const { return starts_[ranks::rank() + 1] - first(); }
  Index all() const { return starts_.back(); }

  /// The way to the homes of some items. Collective.
  ranks::Route route_to(const std::vector<int>& numbers) const;

 private:
  std::vector<Index> starts_;
};

/// Some items of such a list, from any slabs, that a rank wants to read or change. Collective.
class Lookup {
 public:
  Lookup(const Slabs& slabs, const std::vector<int>& numbers);

  /// Their values, given those of this rank's slab.
  template <class T>
  std::vector<T> fetch(const std::vector<T>& slab) const {
    std::vector<T> answers(places_.size());
    for (std::size_t i = 0; i < places_.size(); ++i) answers[i] = slab[places_[i]];
    return route_.reply(std::move(answers));
  }

  /// Takes a value for each to its home, which calls `take(place in the slab, value)`.
  template <class T, class Take>
  void push(std::vector<T> values, const Take& take) const {
    values = route_.send(std::move(values));
    for (std::size_t i = 0; i < places_.size(); ++i) take(places_[i], values[i]);
  }

  /// The places in this rank's slab that any rank has named, each once and in order.
  std::vector<int> named() const;

 private:
  ranks::Route route_;
  std::vector<int> places_;
};

/// Returns the distinct numbers of some lists in order, and replaces each by its place there.
std::vector<int> compact(const std::vector<std::span<int>>& lists);

/// Deals out ranges of keys, so that the ranks get about as many keys each.
class KeyRanges {
 public:
  /// From this rank's keys. Collective.
  explicit KeyRanges(std::vector<double> keys);

  int rank_of(double key) const {
    return static_cast<int>(std::upper_bound(bounds_.begin(), bounds_.end(), key) -
                            bounds_.begin());
  }

 private:
  std::vector<double> bounds_;
};

/// `of(item)` for each item.
template <class Items, class Of>
auto mapped(const Items& items, const Of& of) {
  std::vector<std::decay_t<decltype(of(*items.begin()))>> values(items.size());
  std::transform(items.begin(), items.end(), values.begin(), of);
  return values;
}

/// The items at some places of a list.
template <class T>
std::vector<T> picked(const std::vector<T>& items, std::span<const int> places) {
  return mapped(places, [&](int place) { return items[place]; });
}

}  // namespace keel::wind
