#include "keel/wind/transfer.hpp"

#include <algorithm>

#include "keel/runtime/ranks.hpp"

namespace keel::wind {
namespace {

constexpr Index slab_size = 1 << 19;

}  // namespace

void gather_slabs(Index count, const std::vector<int>& numbers, const std::vector<double>& values,
                  const Slab& take) {
  Index next = 0;
  for (Index first = 0; first < count; first += slab_size) {
    const Index end =
        std::lower_bound(numbers.begin(), numbers.end(), first + slab_size) - numbers.begin();
    const std::vector<int> places =
        ranks::gather(std::vector(numbers.begin() + next, numbers.begin() + end));
    const std::vector<double> given =
        ranks::gather(std::vector(values.begin() + next, values.begin() + end));
    next = end;
    ranks::on_root([&] {
      std::vector<double> slab(min(slab_size, count - first));
      for (std::size_t i = 0; i < places.size(); ++i) slab[places[i] - first] = given[i];
      take(first, slab);
    });
  }
}

NodeTransfer::NodeTransfer(const Domain& domain, const Share& share)
    : nodes_in_all_(domain.mesh.nodes()), owned_(share.owned) {
  for (int node = 0; node < nodes_in_all_; ++node) {
    const int local = domain.point_of[node] < 0 ? -1 : share.local_of[domain.point_of[node]];
    if (local < 0 || local >= share.owned) continue;
    nodes_.push_back(node);
    points_.push_back(local);
  }
  for (int local = 0; local < share.owned; ++local)
    sources_.push_back(domain.node_of[share.points[local]]);
}

void NodeTransfer::gather(const Columns& field, int column, const Slab& take) const {
  const std::vector<double> at_points = field.download_column(column);
  std::vector<double> at_nodes(nodes_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) at_nodes[i] = at_points[points_[i]];
  gather_slabs(nodes_in_all_, nodes_, at_nodes, take);
}

void NodeTransfer::scatter(const Mesh::Source& source, const Slab& read, Columns& field,
                           int column) const {
  std::vector<double> values = field.download_column(column);
  const Index count = source.is_piece ? std::ssize(source.nodes) : nodes_in_all_;
  // Points are numbered in the order of their source nodes.
  auto next = sources_.begin();
  for (Index first = 0; first < count; first += slab_size) {
    std::vector<double> slab(min(slab_size, count - first));
    read(first, slab);
    for (Index i = 0; i < std::ssize(slab); ++i) {
      const Index node = source.is_piece ? source.nodes[first + i] : first + i;
      if (source.is_piece) next = std::lower_bound(sources_.begin(), sources_.end(), node);
      if (next != sources_.end() && *next == node) values[next++ - sources_.begin()] = slab[i];
    }
  }
  field.upload_column(column, values);
}

std::vector<double> NodeTransfer::images() const {
  std::vector<double> counts(owned_);
  for (const int point : points_) ++counts[point];
  return counts;
}

}  // namespace keel::wind
