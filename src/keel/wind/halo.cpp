#include "keel/wind/halo.hpp"

#include <numeric>

#include "keel/runtime/launch.hpp"
#include "keel/wind/slabs.hpp"

namespace keel::wind {

std::vector<Exchange::Message> messages_of(const std::vector<Index>& counts, int width) {
  std::vector<Exchange::Message> messages;
  Index offset = 0;
  for (int rank = 0; rank < std::ssize(counts); offset += counts[rank++] * width) {
    if (counts[rank] > 0) messages.push_back({rank, offset, counts[rank] * width});
  }
  return messages;
}

View<int> Delivery::plan(std::vector<Index> sent, std::vector<Index> received) {
  sent_ = std::move(sent);
  received_ = std::move(received);
  receivers_.reset(std::reduce(received_.begin(), received_.end()));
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
  route_ = ranks::Route(mapped(ghosts, [](const Ghost& ghost) { return ghost.rank; }));
  wanted_ = route_.send(mapped(ghosts, [](const Ghost& ghost) { return ghost.number; }));
  sources_.assign(wanted_);
  std::vector<int> receivers(ghosts.size());
  std::iota(receivers.begin(), receivers.end(), owned);
  upload(delivery_.plan(route_.received(), route_.sent()), receivers);
}

void Halo::fill(const Columns& field) const {
  if (!is_shared() || field.empty()) return;
  const int width = field.width();
  for_each({sources_.size(), sources_.size() * (4 + 16 * width)},
           PackPoints{field.in(), width, sources_.view(), delivery_.outgoing(width)});
  delivery_.deliver(const_cast<Columns&>(field));
}

}  // namespace keel::wind
