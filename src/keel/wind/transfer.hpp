// Carries values between the ranks that own them and the slabs in which files are read and written.
// All of it is collective.
#pragma once

#include "keel/wind/domain.hpp"
#include "keel/wind/field.hpp"

namespace keel::wind {

class NodeTransfer {
 public:
  explicit NodeTransfer(const Domain& domain);

  /// The values at the nodes of this rank's slab. Those that no element has are 0.
  std::vector<double> gather(const Columns& field, int column) const;

  /// Sets this rank's own points from the values of their leaders.
  void scatter(const std::vector<double>& slab, Columns& field, int column) const;

  /// How many nodes each of this rank's points stands for.
  std::vector<double> images() const;

 private:
  int slab_nodes_;
  int owned_;
  std::vector<int> used_;    ///< The nodes of the slab that have a point.
  ranks::Route route_;       ///< From those to their owners.
  std::vector<int> points_;  ///< Of the nodes that come here.
  std::vector<std::uint8_t> is_leader_;
};

}  // namespace keel::wind
