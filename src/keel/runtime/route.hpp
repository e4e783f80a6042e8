// Lists on the host whose items go to any ranks. All of it is collective.
#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "keel/runtime/ranks.hpp"

namespace keel::ranks {

/// Each element becomes its sum over the ranks.
void sum_counts(std::span<Index> counts);

/// Given a count for each rank, returns the count that each rank has for this one.
std::vector<Index> swap_counts(const std::vector<Index>& sent);

/// Sends `sent[r]` values to rank r, and takes `received[r]` from it. Both are in rank order.
void swap_bytes(const void* from, const std::vector<Index>& sent, void* to,
                const std::vector<Index>& received, Index value_bytes);

/// The way from each item of a list to a rank, and back.
class Route {
 public:
  Route() = default;

  /// Item i goes to the rank `destinations[i]`.
  explicit Route(const std::vector<int>& destinations);

  /// Returns what comes to this rank: in the order of the ranks, and then of their lists.
  template <class T>
  std::vector<T> send(std::vector<T> items) const {
    if (size() == 1) return items;
    require(items.size() == places_.size(), "a list does not match its route");
    std::vector<T> sorted(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) sorted[places_[i]] = items[i];
    items = std::vector<T>();
    return swapped(sorted, sent_, received_, arrivals_);
  }

  /// Takes an answer for each item that came, and returns one for each that went.
  template <class T>
  std::vector<T> reply(std::vector<T> answers) const {
    if (size() == 1) return answers;
    require(std::ssize(answers) == arrivals_, "a list does not match its route");
    const std::vector<T> sorted = swapped(answers, received_, sent_, std::ssize(places_));
    answers.resize(sorted.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) answers[i] = sorted[places_[i]];
    return answers;
  }

  /// How many items go to each rank, and come from each.
  const std::vector<Index>& sent() const { return sent_; }
  const std::vector<Index>& received() const { return received_; }

 private:
  template <class T>
    requires std::is_trivially_copyable_v<T>
  static std::vector<T> swapped(const std::vector<T>& from, const std::vector<Index>& sent,
                                const std::vector<Index>& received, Index count) {
    std::vector<T> to(count);
    swap_bytes(from.data(), sent, to.data(), received, sizeof(T));
    return to;
  }

  std::vector<Index> sent_;
  std::vector<Index> received_;
  Index arrivals_ = 0;
  std::vector<int> places_;  ///< Of each item, once they are sorted by rank.
};

}  // namespace keel::ranks
