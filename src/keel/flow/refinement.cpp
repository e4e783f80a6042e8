#include "keel/flow/refinement.hpp"

#include <unordered_set>

#include "keel/flow/layout.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

struct Demand {
  int leaf;
  mesh::Wish least;
};

/// The blocks that must have children.
class Parents {
 public:
  Parents(const mesh::Geometry& geometry, int finest)
      : geometry_(geometry), of_level_(finest + 1) {}

  /// The leaves that they are, and of those that have children, one that keeps them from merging.
  std::vector<Demand> demands(const mesh::Tree& tree) const {
    std::vector<Demand> all;
    for (int level = 0; level + 1 < std::ssize(of_level_); ++level) {
      for (const Int3& at : of_level_[level]) {
        const auto [relation, node, location] = tree.find({level, at});
        if (relation == mesh::Relation::same) all.push_back({tree.leaf(node), mesh::Wish::split});
        if (relation == mesh::Relation::finer && tree.child_leaf(node, {}) >= 0)
          all.push_back({tree.child_leaf(node, {}), mesh::Wish::keep});
      }
    }
    return all;
  }

  /// All that touch these cells of a level, or come within `buffer` of them.
  void add(int level, const CellRange& cells, int buffer) {
    mesh::Box blocks{.size = {1, 1, 1}};
    for (int d = 0; d < geometry_.dimensions; ++d) {
      const int size = geometry_.block_size[d];
      const int across = static_cast<int>(geometry_.blocks_across(level, d));
      const bool wraps = geometry_.sides[d][0] == mesh::Side::periodic;
      const auto block_of = [&](Index cell) {
        const Index block = cell >= 0 ? cell / size : -((size - 1 - cell) / size);
        return static_cast<int>(wraps ? std::clamp<Index>(block, -across, 2 * Index{across})
                                      : std::clamp<Index>(block, 0, across - 1));
      };
      blocks.lower[d] = block_of(Index{cells.first[d]} - buffer);
      blocks.size[d] =
          std::min(across, block_of(Index{cells.last[d]} + buffer) - blocks.lower[d] + 1);
    }
    for_each_cell(blocks, [&](Int3 at) {
      for (int d = 0; d < geometry_.dimensions; ++d) {
        const Index across = geometry_.blocks_across(level, d);
        at[d] = static_cast<int>((at[d] + across) % across);
      }
      mesh::Location block{level, at};
      while (block.level >= 0 && of_level_[block.level].insert(block.at).second)
        block = parent_of(block);
    });
  }

 private:
  const mesh::Geometry& geometry_;
  std::vector<std::unordered_set<Int3, CellHash>> of_level_;
};

void add_fixed_grids(const Refinement& refinement, int dimensions, Parents& parents) {
  for (int level = 0; level < std::ssize(*refinement.fixed_grids) && level < refinement.max_level;
       ++level) {
    const int shift = refinement.ratios[level] / 2 - 1;
    for (CellRange cells : (*refinement.fixed_grids)[level]) {
      for (int d = 0; d < dimensions; ++d) {
        cells.first[d] <<= shift;
        cells.last[d] = ((cells.last[d] + 1) << shift) - 1;
      }
      parents.add(tree_level(refinement, level) + shift, cells, 0);
    }
  }
}

/// What the body alone asks of each of this rank's blocks.
std::vector<mesh::Wish> wishes_of_body(const mesh::Mesh& mesh, Walls& walls, int finest,
                                       bool may_merge) {
  const std::vector<mesh::Location> blocks = mesh.locations();
  walls.classify(blocks);
  std::vector<mesh::Wish> wishes(blocks.size(), mesh::Wish::keep);
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    const auto& [level, at] = blocks[block];
    if (level < finest && walls.kind_of({level, at}) == CellKind::cut) {
      wishes[block] = mesh::Wish::split;
    } else if (may_merge && level > 0 && walls.kind_of(parent_of(blocks[block])) != CellKind::cut) {
      wishes[block] = mesh::Wish::merge;
    }
  }
  return wishes;
}

}  // namespace

std::optional<mesh::Tree> adapted_tree(const mesh::Mesh& mesh, const Settings& settings,
                                       Walls& walls, std::span<const TaggedBox> tags,
                                       bool may_merge) {
  const Refinement& refinement = settings.refinement;
  const int finest = finest_tree_level(refinement);
  if (finest == 0) return std::nullopt;
  Parents parents(mesh.geometry(), finest);
  if (refinement.fixed_grids) {
    add_fixed_grids(refinement, settings.domain.dimensions, parents);
  } else {
    for (const auto& [level, cells] : tags) {
      const int named = deck_level(refinement, level);
      parents.add(level, cells,
                  refinement.buffer_cells[named] << (level - tree_level(refinement, named)));
    }
  }
  std::vector<mesh::Wish> wishes;
  ranks::together([&] { wishes = wishes_of_body(mesh, walls, finest, may_merge); });
  std::vector<Demand> foreign;
  const auto meet = [&](const Demand& demand) {
    mesh::Wish& wish = wishes[demand.leaf - mesh.first_leaf()];
    wish = std::max(wish, demand.least);
  };
  for (const Demand& demand : parents.demands(mesh.tree())) {
    if (mesh.owns(demand.leaf)) {
      meet(demand);
    } else if (!refinement.fixed_grids) {
      foreign.push_back(demand);
    }
  }
  for (const Demand& demand : ranks::gather(foreign)) {
    if (mesh.owns(demand.leaf)) meet(demand);
  }
  return mesh.tree().adapted(ranks::gather(wishes));
}

mesh::Tree static_tree(const mesh::Geometry& geometry, const Settings& settings, Walls& walls) {
  mesh::Mesh mesh(mesh::Tree(geometry, {}));
  while (std::optional<mesh::Tree> finer = adapted_tree(mesh, settings, walls, {}, false))
    mesh = mesh::Mesh(std::move(*finer));
  return mesh.tree();
}

}  // namespace keel::flow
