#include "keel/mesh/node_sharing.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::mesh {

/// The surface nodes of all blocks, one block after another.
struct SurfaceNodes {
  FlatShape shape;
  View<const Int3> of_block;
  Divisor per_block;
  Index count;

  struct Node {
    int block;
    Int3 at;
    int place;
  };

  KEEL_INLINE Node operator[](Index number) const {
    const auto [block, within] = per_block.divide(static_cast<int>(number));
    return {block, of_block[within], shape.node(block, of_block[within])};
  }
};

struct ClaimNodes {
  FlatShape shape;
  View<Role> roles;

  KEEL_INLINE void operator()(int block, const Int3& at) const {
    roles[shape.node(block, at)] = Role::owner;
  }
};

/// Finds a node's copies by looking into the leaf in each of the octants around it. Every copy
/// lists them in the same order, so sums have the same bits on any number of ranks.
struct FindCopies {
  SurfaceNodes nodes;
  AdjacencyView adjacency;
  NodeSharing::FixedSides fixed;
  int end_of_own;
  View<Role> roles;
  View<int> copies;

  KEEL_HD void operator()(Index number) const {
    const auto [block, at, place] = nodes[number];
    const Int3& size = nodes.shape.cells();
    const int dimensions = nodes.shape.dimensions();
    Array<int, 8> found{};
    int count = 0;
    bool hangs = false;
    bool is_fixed = false;
    for (int octant = 0; octant < 1 << dimensions; ++octant) {
      Int3 half{};
      Int3 offset{};
      for (int d = 0; d < dimensions; ++d) {
        const int cell = at[d] - 1 + corner_of(octant)[d];
        offset[d] = cell < 0 ? -1 : cell < size[d] ? 0 : 1;
        half[d] = cell < 0 ? -1 : 2 * cell / size[d] > 1 ? 2 : 2 * cell / size[d];
        is_fixed = is_fixed || (offset[d] != 0 && fixed[d][(offset[d] + 1) / 2] &&
                                adjacency.across(block, d, (offset[d] + 1) / 2).slot < 0);
      }
      const Neighbour leaf = adjacency.at(block, half);
      if (leaf.relation == Relation::outside) continue;
      Int3 there{};
      for (int d = 0; d < dimensions; ++d) {
        there[d] = at[d] - offset[d] * size[d];
        if (leaf.relation == Relation::finer) there[d] = 2 * at[d] - half[d] * size[d];
        if (leaf.relation != Relation::coarser) continue;
        hangs = hangs || at[d] % 2 != 0;
        there[d] = (there[d] + ((adjacency.locations[block].at[d] + offset[d]) & 1) * size[d]) / 2;
      }
      found[count] = nodes.shape.node(leaf.slot, there);
      bool is_new = true;
      for (int i = 0; i < count; ++i) is_new = is_new && found[i] != found[count];
      count += is_new ? 1 : 0;
    }

    int first_own = 0;
    while (found[first_own] >= end_of_own) ++first_own;
    if (hangs || found[first_own] != place) count = 0;
    for (int i = 0; i < 1 << dimensions && i <= count; ++i) {
      copies[i * nodes.count + number] = i < count ? found[i] : -1;
    }
    roles[place] = hangs               ? Role::hanging
                   : is_fixed          ? Role::fixed
                   : found[0] == place ? Role::owner
                                       : Role::copy;
  }
};

/// The transpose of Interpolate. It stays within a block, whose size is even.
template <class T>
struct HandOver {
  SurfaceNodes nodes;
  View<const Role> roles;
  View<const float> scale;
  View<T> values;

  KEEL_HD void operator()(Index number) const {
    const auto [block, at, place] = nodes[number];
    if (((at[0] | at[1] | at[2]) & 1) != 0) return;
    const Int3& size = nodes.shape.nodes();
    T sum = 0;
    for (int k = max(at[2] - 1, 0); k < min(at[2] + 2, size[2]); ++k) {
      for (int j = max(at[1] - 1, 0); j < min(at[1] + 2, size[1]); ++j) {
        for (int i = max(at[0] - 1, 0); i < min(at[0] + 2, size[0]); ++i) {
          const int other = nodes.shape.node(block, {i, j, k});
          if (roles[other] != Role::hanging) continue;
          sum += values[other] / static_cast<T>(1 << ((i & 1) + (j & 1) + (k & 1)));
        }
      }
    }
    values[place] += scale.empty() ? sum : sum * abs(scale[place]);
  }
};

template <class T>
struct Interpolate {
  SurfaceNodes nodes;
  View<const Role> roles;
  View<T> values;

  KEEL_HD void operator()(Index number) const {
    const auto [block, at, place] = nodes[number];
    if (roles[place] != Role::hanging) return;
    const Int3 odd{at[0] & 1, at[1] & 1, at[2] & 1};
    T sum = 0;
    for (int k = at[2] - odd[2]; k <= at[2] + odd[2]; k += 2) {
      for (int j = at[1] - odd[1]; j <= at[1] + odd[1]; j += 2) {
        for (int i = at[0] - odd[0]; i <= at[0] + odd[0]; i += 2) {
          sum += values[nodes.shape.node(block, {i, j, k})];
        }
      }
    }
    values[place] = sum / static_cast<T>(1 << (odd[0] + odd[1] + odd[2]));
  }
};

template <class T>
struct AddCopies {
  SurfaceNodes nodes;
  View<const int> copies;
  View<const Role> roles;    ///< If not empty, hanging nodes are set to 0,
  View<const float> owners;  ///< and if this is not, all but those where it is positive.
  int end_of_own;
  View<T> values;

  KEEL_HD void operator()(Index number) const {
    if (copies[number] < 0) {
      if (!roles.empty() && roles[nodes[number].place] == Role::hanging)
        values[nodes[number].place] = 0;
      return;
    }
    const int most = 1 << nodes.shape.dimensions();
    Array<int, 8> places{};
    T sum = 0;
    int place = 0;
    KEEL_UNROLL
    for (int i = 0; i < 8; ++i) {
      place = place < 0 || i >= most ? -1 : copies[i * nodes.count + number];
      places[i] = place;
      if (place >= 0) sum += values[place];
    }
    KEEL_UNROLL
    for (int i = 0; i < 8; ++i) {
      if (places[i] < 0 || places[i] >= end_of_own) continue;
      values[places[i]] = owners.empty() || owners[places[i]] > 0 ? sum : T{0};
    }
  }
};

namespace {

SurfaceNodes surface_nodes(const FlatShape& shape, View<const Int3> of_block, int blocks) {
  return {shape, of_block, Divisor(static_cast<int>(of_block.size())), blocks * of_block.size()};
}

}  // namespace

KEEL_LAUNCHES void NodeSharing::assign(const Mesh& mesh, Adjacency& adjacency,
                                       const FixedSides& fixed) {
  adjacency_ = &adjacency;
  const Int3 size = mesh.geometry().block_size;
  const int dimensions = mesh.geometry().dimensions;
  const bool is_new_shape = shape_.cells() != size;
  shape_ = adjacency.shape(size);
  if (is_new_shape) {
    std::vector<Int3> surface;
    for_each_cell({.size = shape_.nodes()}, [&](const Int3& at) {
      for (int d = 0; d < dimensions; ++d) {
        if (at[d] == 0 || at[d] == size[d]) return surface.push_back(at);
      }
    });
    surface_.assign(surface);
  }
  const int blocks = adjacency.blocks();
  const SurfaceNodes nodes = surface_nodes(shape_, surface_.view(), blocks);
  roles_.reset(shape_.node_count());
  copies_.reset(nodes.count << dimensions);
  zero(roles_.view());
  walk(blocks, shape_.nodes(), 1, ClaimNodes{shape_, roles_.view()});
  for_each({.count = nodes.count, .bytes = 64 * nodes.count},
           FindCopies{nodes, adjacency.view(), fixed, shape_.node(blocks, {}), roles_.view(),
                      copies_.view()});
}

template <class T>
void NodeSharing::add_copies(View<T> values, View<const float> scale, bool to_owner_only) {
  const SurfaceNodes nodes = surface_nodes(shape_, surface_.view(), adjacency_->blocks());
  const Indices all{.count = nodes.count, .bytes = nodes.count * (8 + 2 * bytes_of<T>)};
  const View<const float> none;
  const bool has_levels = adjacency_->has_levels();
  if (has_levels) for_each(all, HandOver<T>{nodes, roles(), to_owner_only ? none : scale, values});
  adjacency_->exchange(values, shape_, Adjacency::Points::nodes);
  for_each(all, AddCopies<T>{nodes, copies_.view(),
                             has_levels && to_owner_only ? roles() : View<const Role>(),
                             to_owner_only ? scale : none, shape_.node(adjacency_->blocks(), {}),
                             values});
}

template <class T>
void NodeSharing::interpolate(View<T> values) {
  if (!adjacency_->has_levels()) return;
  const SurfaceNodes nodes = surface_nodes(shape_, surface_.view(), adjacency_->blocks());
  for_each({.count = nodes.count, .bytes = nodes.count * bytes_of<T>},
           Interpolate<T>{nodes, roles(), values});
}

template <class T>
void NodeSharing::share(View<T> values, View<const float> scale) {
  add_copies(values, scale, false);
  interpolate(values);
}

KEEL_LAUNCHES void NodeSharing::collect(View<double> values, View<const float> scale) {
  add_copies(values, scale, true);
}

template void NodeSharing::share(View<float>, View<const float>);
template void NodeSharing::interpolate(View<double>);

}  // namespace keel::mesh
