// Carries fields between the ranks' devices and the order of a file, a slab at a time, so that no
// rank holds a whole one.
#pragma once

#include <functional>

#include "keel/wind/field.hpp"
#include "keel/wind/share.hpp"

namespace keel::wind {

using Slab = std::function<void(Index first, std::span<double> values)>;

/// Gives the root the values of all items, in slabs. Each rank has those of its `numbers`, which
/// are in order. Items that none has are 0. Collective.
void gather_slabs(Index count, const std::vector<int>& numbers, const std::vector<double>& values,
                  const Slab& take);

class NodeTransfer {
 public:
  NodeTransfer(const Domain& domain, const Share& share);

  /// Collective.
  void gather(const Columns& field, int column, const Slab& take) const;

  /// Sets this rank's own values from slabs of one source of the mesh.
  void scatter(const Mesh::Source& source, const Slab& read, Columns& field, int column) const;

  /// How many nodes each of this rank's points stands for.
  std::vector<double> images() const;

 private:
  int nodes_in_all_;
  int owned_;
  std::vector<int> nodes_;  ///< Of this rank's points, in order.
  std::vector<int> points_;
  std::vector<int> sources_;  ///< For each point, the node that it takes its value from.
};

}  // namespace keel::wind
