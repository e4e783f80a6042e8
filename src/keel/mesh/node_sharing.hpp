// Blocks hold copies of the nodes on their surfaces. This joins them.
// Values are *partial* if a node's copies add up to its value, and *whole* if each copy holds it.
// A node of a fine block that a coarser neighbour lacks *hangs*: it is no unknown, but the mean of
// the nodes on either side of it.
#pragma once

#include "keel/mesh/adjacency.hpp"

namespace keel::mesh {

/// One copy of each node is its owner, unless the node hangs, or is fixed by a side of the domain.
enum class Role : unsigned char { none, owner, copy, hanging, fixed };

class NodeSharing {
 public:
  using FixedSides = Array<Array<bool, 2>, 3>;

  /// `adjacency` must outlive its use here.
  void assign(const Mesh& mesh, Adjacency& adjacency, const FixedSides& fixed);

  View<const Role> roles() const { return roles_.view(); }

  /// Makes partial values whole. If `scale` is given, the values at nodes that do not hang have
  /// been multiplied by its magnitude already. Collective.
  template <class T>
  void share(View<T> values, View<const float> scale = {});

  /// Leaves the sum of partial values with each owner whose `scale` is positive, and 0 elsewhere.
  /// Collective.
  void collect(View<double> values, View<const float> scale);

  /// Sets the nodes that hang from those around them.
  template <class T>
  void interpolate(View<T> values);

 private:
  template <class T>
  void add_copies(View<T> values, View<const float> scale, bool to_owner_only);

  Adjacency* adjacency_ = nullptr;
  FlatShape shape_;
  Buffer<Int3> surface_{"mesh tables"};  ///< The nodes on the surface of a block.
  Buffer<Role> roles_{"mesh tables"};
  /// For each surface node, the places of all its copies if it is this rank's first, then -1.
  Buffer<int> copies_{"mesh tables"};
};

}  // namespace keel::mesh
