#include "keel/wind/halo.hpp"

#include <numeric>

#include "keel/runtime/launch.hpp"
#include "keel/wind/slabs.hpp"

namespace keel::wind {

View<int> Delivery::plan(const std::vector<Index>& sent, const std::vector<Index>& received) {
  sent_ = std::reduce(sent.begin(), sent.end());
  sends_ = ranks::messages_of(sent);
  receives_ = ranks::messages_of(received);
  receivers_.reset(std::reduce(received.begin(), received.end()));
  return receivers_.view();
}

View<double> Delivery::outgoing(int width) {
  outgoing_.reset(sent_ * width);
  return outgoing_.view();
}

void Delivery::deliver(Columns& field) {
  const int width = field.width();
  const Index count = receivers_.size();
  View<const double> arrived = outgoing_.view();
  if (ranks::size() > 1) {
    incoming_.reset(count * width);
    exchange_.start(arrived, sends_, incoming_.view(), receives_, width);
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
