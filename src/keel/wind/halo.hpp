// Moves the values of fields between ranks.
#pragma once

#include "keel/runtime/exchange.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/wind/field.hpp"
#include "keel/wind/patch.hpp"

namespace keel::wind {

/// Messages of whole points: `counts[r]` for rank r, one after another, times the width.
std::vector<Exchange::Message> messages_of(const std::vector<Index>& counts, int width);

/// Gives each rank r the list `outgoing[r]`, and returns what each sent here. Collective.
template <class T>
std::vector<std::vector<T>> swap_lists(const std::vector<std::vector<T>>& outgoing) {
  std::vector<Index> sent;
  std::vector<T> joined;
  for (const std::vector<T>& list : outgoing) {
    sent.push_back(std::ssize(list));
    joined.insert(joined.end(), list.begin(), list.end());
  }
  const std::vector<Index> all = ranks::gather(sent);
  std::vector<Index> received;
  Index total = 0;
  for (int from = 0; from < ranks::size(); ++from) {
    total += received.emplace_back(all[Index{from} * ranks::size() + ranks::rank()]);
  }
  const Buffer<T> from("outgoing lists", joined);
  Buffer<T> to("incoming lists", total);
  Exchange exchange;
  exchange.start(from.view(), messages_of(sent, 1), to.view(), messages_of(received, 1));
  exchange.finish();
  joined = download(to.view());
  std::vector<std::vector<T>> incoming;
  auto next = joined.begin();
  for (const Index count : received) incoming.emplace_back(next, next + count), next += count;
  return incoming;
}

struct PackPoints {
  In<double> field;
  int width;
  View<const int> points;
  View<double> packed;

  KEEL_HD void operator()(Index n) const {
    for (int c = 0; c < width; ++c) packed[n * width + c] = field.at(points[n], c);
  }
};

struct UnpackPoints {
  View<const double> packed;
  int width;
  View<const int> points;
  Out<double> field;

  KEEL_HD void operator()(Index n) const {
    for (int c = 0; c < width; ++c) field.at(points[n], c) = packed[n * width + c];
  }
};

/// Carries values that a kernel has packed, to the points that wait for them on any rank.
class Delivery {
 public:
  /// For each rank, how many values go to it, and which points here take the values from it.
  void plan(std::vector<Index> sent, const std::vector<std::vector<int>>& receivers);

  /// On one rank: room for a kernel to list the receivers.
  View<int> plan_alone(Index count);

  View<double> outgoing(int width);
  void deliver(Columns& field);

 private:
  std::vector<Index> sent_;
  std::vector<Index> received_;
  Buffer<int> receivers_{"receiving points"};
  Buffer<double> outgoing_{"outgoing values"};
  Buffer<double> incoming_{"incoming values"};
  Exchange exchange_;
};

/// Fills the ghosts of fields.
class Halo {
 public:
  /// For a problem that is whole on this rank.
  Halo() = default;

  /// The ghosts are in order. Collective.
  Halo(int owned, const std::vector<Ghost>& ghosts);

  /// Ghosts are only copies, so filling them counts as reading. Collective.
  void fill(const Columns& field) const;

  /// The points that each rank has as ghosts, in its order.
  const std::vector<std::vector<int>>& wanted() const { return wanted_; }
  const std::vector<Ghost>& ghosts() const { return ghosts_; }

 private:
  std::vector<Ghost> ghosts_;
  std::vector<std::vector<int>> wanted_;
  Buffer<int> sources_{"points to send"};
  mutable Delivery delivery_;
};

}  // namespace keel::wind
