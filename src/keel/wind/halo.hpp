// Moves the values of fields between ranks.
#pragma once

#include "keel/runtime/exchange.hpp"
#include "keel/runtime/route.hpp"
#include "keel/wind/field.hpp"
#include "keel/wind/patch.hpp"

namespace keel::wind {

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
  /// Takes how many values go to each rank and come from it. Returns room for the list of the
  /// points here that take them.
  View<int> plan(const std::vector<Index>& sent, const std::vector<Index>& received);

  View<double> outgoing(int width);
  void deliver(Columns& field);

 private:
  Index sent_ = 0;
  std::vector<Exchange::Message> sends_;
  std::vector<Exchange::Message> receives_;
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

  /// From the ghosts to their owners, and the points that are asked for here.
  const ranks::Route& route() const { return route_; }
  const std::vector<int>& wanted() const { return wanted_; }
  bool is_shared() const { return !route_.sent().empty(); }
  const std::vector<Ghost>& ghosts() const { return ghosts_; }

 private:
  std::vector<Ghost> ghosts_;
  ranks::Route route_;
  std::vector<int> wanted_;
  Buffer<int> sources_{"points to send"};
  mutable Delivery delivery_;
};

}  // namespace keel::wind
