#include "keel/mesh/adjacency.hpp"

#include <algorithm>

#include "keel/mesh/runs.hpp"

namespace keel::mesh {
namespace {

/// Calls `visit(half, leaf, relation)` for each half-width box that lies `offset` blocks away.
template <class Visit>
void for_each_half(const Tree& tree, const Location& block, const Int3& offset,
                   const Visit& visit) {
  const Tree::Found found = tree.neighbour(block, offset);
  Box halves = tree.halves();
  for (int d = 0; d < 3; ++d) {
    if (offset[d] == 0) continue;
    halves.lower[d] = offset[d] < 0 ? -1 : 2;
    halves.size[d] = 1;
  }
  for_each_cell(halves, [&](const Int3& half) {
    if (found.relation == Relation::outside) return visit(half, -1, found.relation);
    const Int3 child{half[0] & 1, half[1] & 1, half[2] & 1};
    const bool is_finer = found.relation == Relation::finer;
    visit(half, is_finer ? tree.child_leaf(found.node, child) : tree.leaf(found.node),
          found.relation);
  });
}

}  // namespace

std::vector<int> foreign_neighbours(const Mesh& mesh) {
  std::vector<int> leaves;
  for (int block = 0; mesh.ranks() > 1 && block < mesh.blocks(); ++block) {
    for_each_cell(mesh.tree().neighbourhood(), [&](const Int3& offset) {
      for_each_half(mesh.tree(), mesh.location(block), offset,
                    [&](const Int3& /*half*/, int leaf, Relation /*how*/) {
                      if (leaf >= 0 && !mesh.owns(leaf)) leaves.push_back(leaf);
                    });
    });
  }
  std::sort(leaves.begin(), leaves.end());
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
  return leaves;
}

void Adjacency::assign(const Mesh& mesh) {
  const Tree& tree = mesh.tree();
  dimensions_ = mesh.geometry().dimensions;
  blocks_ = mesh.blocks();
  has_levels_ = tree.blocks_per_level().back() != tree.size();

  std::vector<Neighbour> table(Index{blocks_} << 2 * dimensions_);
  const std::vector<Location> locations = mesh.locations();
  ghosts_ = foreign_neighbours(mesh);
  for (int block = 0; block < blocks_; ++block) {
    for_each_cell(tree.neighbourhood(), [&](const Int3& offset) {
      for_each_half(tree, locations[block], offset, [&](const Int3& half, int leaf, Relation how) {
        const int within = half[0] + 1 + 4 * (half[1] + 1) + 16 * (half[2] + dimensions_ - 2);
        table[(Index{block} << 2 * dimensions_) + within] = {leaf, how};
      });
    });
  }

  first_leaf_ = mesh.first_leaf();
  const auto slot_of = [&](int leaf) {
    if (mesh.owns(leaf)) return leaf - first_leaf_;
    const auto ghost = std::lower_bound(ghosts_.begin(), ghosts_.end(), leaf);
    return blocks_ + 1 + static_cast<int>(ghost - ghosts_.begin());
  };
  for (Neighbour& neighbour : table) {
    if (neighbour.slot >= 0) neighbour.slot = slot_of(neighbour.slot);
  }
  table_.assign(table);
  locations_.assign(locations);

  outgoing_.clear();
  incoming_.clear();
  routes_.clear();
  if (ghosts_.empty()) return;
  for (int block = 0; block < blocks_; ++block) {
    list_layers(mesh, first_leaf_ + block, block, outgoing_);
  }
  std::stable_sort(outgoing_.begin(), outgoing_.end(),
                   [](const Layer& a, const Layer& b) { return a.rank < b.rank; });
  for (const int leaf : ghosts_) {
    std::vector<Layer> layers;
    list_layers(mesh, leaf, slot_of(leaf), layers);
    for (const Layer& layer : layers) {
      if (layer.rank == mesh.rank())
        incoming_.push_back({mesh.owner(leaf), layer.slot, layer.offset});
    }
  }
}

/// Lists what a leaf sends to the ranks other than its owner.
void Adjacency::list_layers(const Mesh& mesh, int leaf, int slot,
                            std::vector<Layer>& layers) const {
  const auto first = std::ssize(layers);
  const auto is_listed = [&](int rank, const Int3& offset) {
    return std::any_of(layers.begin() + first, layers.end(), [&](const Layer& layer) {
      for (int d = 0; d < 3; ++d) {
        if (layer.offset[d] != 0 && layer.offset[d] != offset[d]) return false;
      }
      return layer.rank == rank;
    });
  };
  // Faces come first, because they hold their edges and corners.
  for (int steps = 1; steps <= dimensions_; ++steps) {
    for_each_cell(mesh.tree().neighbourhood(), [&](const Int3& offset) {
      if (std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]) != steps) return;
      const auto add = [&](const Int3& /*half*/, int other, Relation /*relation*/) {
        if (other < 0 || mesh.owner(other) == mesh.owner(leaf)) return;
        if (!is_listed(mesh.owner(other), offset))
          layers.push_back({mesh.owner(other), slot, offset});
      };
      for_each_half(mesh.tree(), mesh.tree().location(leaf), offset, add);
    });
  }
}

Adjacency::Routes& Adjacency::routes_for(const FlatShape& shape, bool of_cells) {
  const Int3 size = of_cells ? shape.cells() : shape.nodes();
  const auto [found, is_new] = routes_.try_emplace({size[0], size[1], size[2], of_cells ? 1 : 0});
  const auto plan = [&](const std::vector<Layer>& layers, Route& route) {
    std::vector<int> places;
    for (const auto& [rank, slot, offset] : layers) {
      Box box{.size = size};
      for (int d = 0; d < 3; ++d) {
        if (offset[d] > 0) box.lower[d] = size[d] - 1;
        if (offset[d] != 0) box.size[d] = 1;
      }
      add_to_messages(route.messages, rank, std::ssize(places), box.volume());
      for_each_cell(box, [&, slot = slot](const Int3& at) {
        places.push_back(of_cells ? shape.cell(slot, at) : shape.node(slot, at));
      });
    }
    route.places.assign(places);
  };
  if (is_new) {
    plan(outgoing_, found->second.out);
    plan(incoming_, found->second.in);
  }
  return found->second;
}

}  // namespace keel::mesh
