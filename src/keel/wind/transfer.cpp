#include "keel/wind/transfer.hpp"

#include <algorithm>

namespace keel::wind {

NodeTransfer::NodeTransfer(const Domain& domain)
    : slab_nodes_(domain.slab.nodes()), owned_(domain.owned) {
  const NodeFates& fates = domain.fates;
  for (int node = 0; node < domain.slab.nodes(); ++node) {
    if (fates.leaders[node] >= 0) used_.push_back(node);
  }
  route_ = ranks::Route(picked(fates.owners, used_));
  const Index first = domain.slab.node_slabs.first();
  is_leader_ = route_.send(
      mapped(used_, [&](int node) -> std::uint8_t { return fates.leaders[node] == first + node; }));
  points_ = route_.send(picked(fates.leaders, used_));
  // Leaders come in the order of their points.
  const auto own = std::span(domain.leaders).first(domain.owned);
  int next = 0;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    points_[i] =
        is_leader_[i] != 0
            ? next++
            : static_cast<int>(std::lower_bound(own.begin(), own.end(), points_[i]) - own.begin());
  }
}

std::vector<double> NodeTransfer::gather(const Columns& field, int column) const {
  std::vector<double> values = route_.reply(picked(field.download_column(column), points_));
  if (std::ssize(used_) == slab_nodes_) return values;
  std::vector<double> slab(slab_nodes_);
  for (std::size_t i = 0; i < used_.size(); ++i) slab[used_[i]] = values[i];
  return slab;
}

void NodeTransfer::scatter(const std::vector<double>& slab, Columns& field, int column) const {
  std::vector<double> values = route_.send(picked(slab, used_));
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (is_leader_[i] != 0) values[points_[i]] = values[i];  // Never ahead of i.
  }
  field.upload_column(column, std::span(values).first(owned_));
}

std::vector<double> NodeTransfer::images() const {
  std::vector<double> counts(owned_);
  for (const int point : points_) ++counts[point];
  return counts;
}

}  // namespace keel::wind
