#include "keel/wind/halo.hpp"

#include <numeric>

#include "keel/runtime/launch.hpp"

namespace keel::wind {
namespace {

std::vector<int> one_after_another(const std::vector<std::vector<int>>& lists) {
  std::vector<int> all;
  for (const std::vector<int>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<Index> lengths_of(const std::vector<std::vector<int>>& lists) {
  std::vector<Index> lengths;
  lengths.reserve(lists.size());
  for (const std::vector<int>& list : lists) lengths.push_back(std::ssize(list));
  return lengths;
}

}  // namespace

std::vector<Exchange::Message> messages_of(const std::vector<Index>& counts, int width) {
  std::vector<Exchange::Message> messages;
  Index offset = 0;
  for (int rank = 0; rank < std::ssize(counts); offset += counts[rank++] * width) {
    if (counts[rank] > 0) messages.push_back({rank, offset, counts[rank] * width});
  }
  return messages;
}

void Delivery::plan(std::vector<Index> sent, const std::vector<std::vector<int>>& receivers) {
  sent_ = std::move(sent);
  received_ = lengths_of(receivers);
  receivers_.assign(one_after_another(receivers));
}

View<int> Delivery::plan_alone(Index count) {
  sent_ = {count};
  receivers_.reset(count);
  return receivers_.view();
}

View<double> Delivery::outgoing(int width) {
  outgoing_.reset(std::accumulate(sent_.begin(), sent_.end(), Index{0}) * width);
  return outgoing_.view();
}

void Delivery::deliver(Columns& field) {
  const int width = field.width();
  const Index count = receivers_.size();
  View<const double> arrived = outgoing_.view();
  if (ranks::size() > 1) {
    incoming_.reset(count * width);
    exchange_.start(arrived, messages_of(sent_, width), incoming_.view(),
                    messages_of(received_, width));
    exchange_.finish();
    arrived = incoming_.view();
  }
  for_each({count, count * (4 + 16 * width)},
           UnpackPoints{arrived, width, receivers_.view(), field.out()});
}

Halo::Halo(int owned, const std::vector<Ghost>& ghosts) : ghosts_(ghosts) {
  if (ranks::size() == 1) return;
  std::vector<std::vector<int>> requests(ranks::size());
  std::vector<std::vector<int>> receivers(ranks::size());
  for (const Ghost& ghost : ghosts) {
    requests[ghost.rank].push_back(ghost.number);
    receivers[ghost.rank].push_back(owned++);
  }
  wanted_ = swap_lists(requests);
  sources_.assign(one_after_another(wanted_));
  delivery_.plan(lengths_of(wanted_), receivers);
}

void Halo::fill(const Columns& field) const {
  if (wanted_.empty() || field.empty()) return;
  const int width = field.width();
  for_each({sources_.size(), sources_.size() * (4 + 16 * width)},
           PackPoints{field.in(), width, sources_.view(), delivery_.outgoing(width)});
  delivery_.deliver(const_cast<Columns&>(field));
}

}  // namespace keel::wind
