// Lists on the host whose items go to any ranks. All of it is collective.
#pragma once

#include <span>
#include <vector>

#include "keel/runtime/exchange.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::ranks {

/// Each element becomes its sum over the ranks.
void sum_counts(std::span<Index> counts);

/// Given a count for each rank, returns the count that each rank has for this one.
std::vector<Index> swap_counts(const std::vector<Index>& sent);

/// Messages of `counts[r]` items for rank r, one after another.
std::vector<Exchange::Message> messages_of(const std::vector<Index>& counts);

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
    return exchange_on_host(sorted, messages_of(sent_), messages_of(received_));
  }

  /// Takes an answer for each item that came, and returns one for each that went.
  template <class T>
  std::vector<T> reply(std::vector<T> answers) const {
    if (size() == 1) return answers;
    require(std::ssize(answers) == arrivals_, "a list does not match its route");
    const std::vector<T> sorted =
        exchange_on_host(answers, messages_of(received_), messages_of(sent_));
    answers.resize(sorted.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) answers[i] = sorted[places_[i]];
    return answers;
  }

  /// How many items go to each rank, and come from each.
  const std::vector<Index>& sent() const { return sent_; }
  const std::vector<Index>& received() const { return received_; }

 private:
  std::vector<Index> sent_;
  std::vector<Index> received_;
  Index arrivals_ = 0;
  std::vector<int> places_;  ///< Of each item, once they are sorted by rank.
};

}  // namespace keel::ranks
